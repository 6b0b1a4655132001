"""The build, test, lint and run commands that worked."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from harness.memory.backlog import Streams
from harness.memory.entries import FAIR, WEAK
from harness.memory.learn import Lesson, keep_latest
from harness.memory.learn.steps import KINDS, Step, steps_of

WHOLE_PROJECT = {".", "./...", "src", "tests", "test", "run", "check", "discover"}
NARROWING = ("-k", "-t", "-run", "--lf", "--last-failed", "--filter", "--grep", "--test", "--co", "--list", "-D")


def learn(events: Streams, notes: dict[str, Any]) -> Iterator[Lesson]:
    lessons = {}
    for event in events["tool-uses"]:
        for step in steps_of(event.get("command", ""), event.get("cwd") or "."):
            if step.kind not in KINDS or not _is_general(step):
                continue
            # Behind a pipe a failure looks like success, so such a command has to come twice.
            text = step.text
            score = notes[text] = notes.pop(text, 0) + 1 + step.is_proven
            if score >= 2:
                subject = f"{step.kind} {step.needs} {[word for word in step.words if word[:1] != '-']}"
                about = (FAIR if score > 2 else WEAK, subject, step.needs, event.get("branch", ""))
                lessons[subject] = Lesson("commands", f"{step.kind}: `{text}`", event["time"], "command", *about)
    keep_latest(notes, 2000)
    yield from lessons.values()


def _is_general(step: Step) -> bool:
    """Whether the command covers the whole project, and not one file or one test."""
    return all(
        not word.startswith(NARROWING) if word.startswith("-") else word.rstrip("/") in WHOLE_PROJECT
        for word in step.operands
    )
