"""A failure, paired with what made it go away. An entry quotes commands and paths, and never a tool's output."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from harness.memory.backlog import Event, Streams
from harness.memory.entries import FAIR
from harness.memory.learn import Lesson, keep_latest
from harness.memory.learn.steps import Step, steps_of

WINDOW_SECONDS, WINDOW_CALLS = 1800, 25
CAUSES = {
    "a program is missing": r"command not found|: not found|executable file not found",
    "a module is missing": r"no module named|cannot find (?:module|package)|ModuleNotFound|go\.sum",
    "no such task": r"missing script|no rule to make|unknown (?:command|task)",
    "an option is refused": r"unrecognized (?:arg|option)|unknown (?:flag|option)",
    "a service is down": r"connection refused|ECONNREFUSED|could not connect",
    "permission denied": r"permission denied|EACCES",
    "a variable is unset": r"environment variable|(?:is not|must be) set|KeyError: '(?-i:[A-Z_]+)'",
    "a file is missing": r"no such file|ENOENT",
}
RED_TEST = r"(?im)assert|--- FAIL|\d+ (?:failed|failing)|^FAILED|expected"
SETTINGS = r"(?:\.(?:toml|ini|cfg|env|mod)|config\.\w+|package\.json|Makefile|requirements.*\.txt|rc)$"


def learn(events: Streams, notes: dict[str, Any]) -> Iterator[Lesson]:
    """A lesson for each failure that went away. `notes` holds the open failures of each session."""
    timeline = [
        (event, stream) for stream in ("tool-failures", "file-changes", "tool-uses") for event in events[stream]
    ]
    lessons = {}
    for event, stream in sorted(timeline, key=lambda pair: pair[0]["time"]):
        session = event.get("session", "")
        failures = _still_open(notes.pop(session, ()), event["time"])
        if stream == "file-changes":
            _note_edit(failures, event)
        elif stream == "tool-failures":
            _note_failure(failures, event)
        else:
            lessons.update({lesson.subject: lesson for lesson in _note_success(failures, event)})
        if failures:
            notes[session] = failures
    keep_latest(notes, 50)
    yield from lessons.values()


def _still_open(failures: list[Event], now: float) -> list[Event]:
    return [
        failure for failure in failures if now - failure["time"] < WINDOW_SECONDS and failure["calls"] < WINDOW_CALLS
    ]


def _note_edit(failures: list[Event], event: Event) -> None:
    for failure in failures:
        failure["edits"] = sorted({*failure["edits"], event.get("path", "")})[:20]


def _note_failure(failures: list[Event], event: Event) -> None:
    repeated = [failure for failure in failures if _is_repeat(failure, event)]
    for failure in repeated:
        failure["setup"] = []  # it did not help
    if not repeated and _steps(event):
        failures[:] = [*failures[-4:], {**event, "calls": 0, "edits": [], "setup": []}]


def _note_success(failures: list[Event], event: Event) -> Iterator[Lesson]:
    """Close the failures that this command ends, and give what they teach."""
    for failure in failures[:] if event.get("command") else ():
        is_over, lesson = _follow(failure, event)
        if is_over:
            failures.remove(failure)
        if lesson:
            yield lesson


def _steps(event: Event) -> tuple[Step, ...]:
    return steps_of(event.get("command", ""), event.get("cwd") or ".")


def _is_repeat(failure: Event, event: Event) -> bool:
    return _steps(failure) == _steps(event) and failure.get("signature") == event.get("signature")


def _follow(failure: Event, event: Event) -> tuple[bool, Lesson | None]:
    """Whether this success ends the failure, and what that teaches."""
    failure["calls"] += 1
    tried = _steps(failure)
    for step in _steps(event):
        failed = next((earlier for earlier in reversed(tried) if _has_same_aim(earlier, step)), None)
        if failed and step.is_proven:
            return True, _lesson(failure, failed, step, event)
        if not failed and step.kind in ("Setup", "Build") and step.text not in [earlier.text for earlier in tried]:
            failure["setup"] = [*dict.fromkeys([*failure["setup"], step.text])][-3:]
    return False, None


def _has_same_aim(failed: Step, step: Step) -> bool:
    is_alike = failed.program == step.program or failed.kind not in ("", "Setup") or failed.words[1:] == step.words[1:]
    return failed.kind == step.kind and is_alike and _targets(failed) == _targets(step)


def _targets(step: Step) -> list[str]:
    return [word for word in step.operands if not word.startswith("-")]


def _lesson(failure: Event, failed: Step, step: Step, event: Event) -> Lesson | None:
    error, edits = failure.get("error", ""), failure["edits"]
    cause = next((label for label, pattern in CAUSES.items() if re.search(pattern, error, re.IGNORECASE)), "")
    only_settings = all(re.search(SETTINGS, path) for path in edits)
    if not cause and (re.search(RED_TEST, error) or not only_settings):
        return None  # ordinary work on the code
    advice = _advice(failure, failed, step, edits if only_settings else [])
    if not advice:
        return None
    text = f"When `{failed.text}` fails{f' ({cause})' if cause else ''}: {advice}."
    signature = failure.get("signature", "")
    about = (f"fix {failed.text} {signature}", step.needs, event.get("branch", ""), signature)
    return Lesson("pitfalls", text, event["time"], "fix", FAIR, *about)


def _advice(failure: Event, failed: Step, step: Step, edited_settings: list[str]) -> str:
    advice = []
    if failure["setup"]:
        advice.append("first run " + ", then ".join(f"`{command}`" for command in failure["setup"]))
    if failed.text != step.text:
        advice.append(f"use `{step.text}`")
    if not advice and edited_settings:
        advice.append("an edit to " + ", ".join(f"`{path}`" for path in edited_settings[:3]) + " fixed it")
    return ", then ".join(advice)
