"""Failed calls, grouped by their cause, with what got the agent past each."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from typing import Any, Callable

from harness.clients.transcript import Call
from harness.guard.hidden_failure import failed_behind_pipe
from harness.guard.transcript_redactor import WITHHELD, TranscriptRedactor
from harness.retro.already_told import AlreadyTold
from harness.retro.metrics_events import day_of
from harness.text.command_text import own_output
from harness.text.display import markdown_code
from harness.text.failures import cause, is_diagnostic, plain_lines, signature, summary
from harness.text.loosening import loosens
from harness.text.redact import is_redacted

# Given a failed command, its retry and the error: what changed, or nothing. It is memory's, which the CLI passes in.
ChangeInWords = Callable[[str, str, str], str]
REACH = 5  # commands after a failure, among which its retry is looked for
SESSIONS_FOR_LINE = 3
PASSES_READ, LONGEST_PASS = 10, 20_000
MOST_ROWS = {"cause": 15, "command": 5, "misuse": 10}
WIDTH = 160
EDITS = "edits to the code"
VARIOUS = "(no common cause)"
TASK_WORD = re.compile(r"[A-Za-z][\w:-]*")
# The name of a linter's or a compiler's rule, as in `(errcheck)`, `[arg-type]`, `E501` and `TS2304`.
RULE = re.compile(r"[(\[]([a-z][\w/@-]+)[)\]]$|\b([A-Z]{1,4}\d{3,5})\b")
NAME = re.compile(r"""\S*(?:[/._\d]\w|[a-z][A-Z])\S*|["'`].*?["'`]""")
NAMES_FAILURE = re.compile(r"(?i)error|fail")
CLIENT_TAG = re.compile(r"</?tool_use_error>")


@dataclass
class Failure:
    session: str
    time: float
    task: str  # the tool, or a command's first words
    signature: str
    is_misuse: bool
    fix: str = ""


@dataclass
class Open:
    """A failed command whose retry may yet come."""

    failure: Failure
    command: str
    error: str
    reach: int = REACH
    has_edits: bool = False


class Causes:
    """Takes each call once, in its transcript's order. Only what is shown is redacted, at the end."""

    def __init__(self, redactor: TranscriptRedactor, in_words: ChangeInWords) -> None:
        self.redactor, self.in_words = redactor, in_words
        self.failures: list[Failure] = []
        self.open: list[Open] = []
        self.first_session: dict[str, str] = {}
        self.examples: dict[str, Call] = {}  # only of the causes that a second session met
        self.passes: dict[str, int] = {}  # of each task that has failed
        self.harmless: set[str] = set()  # the keys of lines that a task also prints when it passes

    def call(self, call: Call) -> None:
        is_hidden = call.is_shell and call.outcome == "ok" and failed_behind_pipe(call.command, call.result)
        has_failed = is_hidden or call.outcome in ("failed", "misuse")
        if call.is_shell and call.has_run:
            self._follow_up(call.command, has_failed)
            if not has_failed:
                self._note_pass(call)
        elif call.is_edit and not has_failed:
            for waiting in self.open:
                waiting.has_edits = True
        if has_failed:
            self._add(call)

    def end_transcript(self) -> None:
        self.open.clear()

    def _add(self, call: Call) -> None:
        task = _task_of(call.command) if call.is_shell else call.tool
        key = _command_error(own_output(call.command, call.result)) if call.is_shell else _tool_error(call)
        if not (key or NAMES_FAILURE.search(own_output(call.command, call.result))):
            return  # as when grep finds nothing
        self.failures.append(Failure(call.at.session, call.at.time, task, key, call.outcome == "misuse"))
        if key and self.first_session.setdefault(key, call.at.session) != call.at.session:
            self.examples.setdefault(key, call)
        if call.is_shell:
            self.open.append(Open(self.failures[-1], call.command, summary(call.result)))
            self.passes.setdefault(task, 0)

    def _note_pass(self, call: Call) -> None:
        """Tests log errors on purpose. What a passing run prints is not why another failed."""
        task = _task_of(call.command)
        if self.passes.get(task, PASSES_READ) < PASSES_READ:
            self.passes[task] += 1
            self.harmless.update(map(signature, plain_lines(call.result[:LONGEST_PASS])))

    def _follow_up(self, command: str, has_failed: bool) -> None:
        for waiting in self.open:
            waiting.reach -= 1
            if not has_failed:
                waiting.failure.fix = self._fix(waiting, command)
        self.open = [waiting for waiting in self.open if waiting.reach and not waiting.failure.fix]

    def _fix(self, waiting: Open, retry: str) -> str:
        command, error = waiting.command, waiting.error
        if retry.partition("|")[0].strip() == command.partition("|")[0].strip():
            return EDITS if waiting.has_edits else ""
        if waiting.has_edits or not self.in_words(command, retry, error):
            return ""
        return self.in_words(self.redactor.outline(command), self.redactor.outline(retry), error)

    def result(self, told: AlreadyTold) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """The lines for CLAUDE.md, and the causes that more than one session met."""
        groups: dict[tuple[str, str], list[Failure]] = defaultdict(list)
        for failure in self.failures:
            if failure.signature in self.examples and failure.signature not in self.harmless:
                groups[failure.signature, ""].append(failure)
            elif failure.task and not failure.is_misuse:
                groups["", failure.task].append(failure)
        ranked = sorted(groups.items(), key=lambda group: (-_sessions(group[1]), -len(group[1]), group[0]))
        rows: list[dict[str, Any]] = []
        for kind, most in MOST_ROWS.items():
            shared = [(key, group) for (key, _), group in ranked if _kind(key, group) == kind and _sessions(group) > 1]
            rows += [self._row(key, group) for key, group in shared[:most]]
        return self._lines(told), rows

    def _row(self, key: str, failures: list[Failure]) -> dict[str, Any]:
        ((task, _),) = Counter(failure.task for failure in failures).most_common(1)
        fix, fixed = _usual_fix(failures)
        return {
            "kind": _kind(key, failures),
            "cause": self._cause(self.examples[key]) if key else VARIOUS,
            "call": self.redactor.line(task, WIDTH),
            "sessions": _sessions(failures),
            "count": len(failures),
            "last": day_of(max(failure.time for failure in failures)),
            "fix": self.redactor.line(fix, WIDTH),
            "fix_sessions": _sessions(fixed),
        }

    def _cause(self, call: Call) -> str:
        output = self.redactor.result_of(call)
        if output != WITHHELD:
            output = (
                _without_place(cause(own_output(call.command, output))) if call.is_shell else _first_sentence(output)
            )
        return self.redactor.line(output, WIDTH)

    def _lines(self, told: AlreadyTold) -> list[dict[str, Any]]:
        """A line for each command that the agent keeps getting wrong, and keeps putting right in the same way."""
        by_task: dict[str, list[Failure]] = defaultdict(list)
        for failure in self.failures:
            if failure.task and failure.fix not in ("", EDITS):
                by_task[failure.task].append(failure)
        lines = []
        for task, failures in by_task.items():
            fix, fixed = _usual_fix(failures)
            if _sessions(fixed) >= SESSIONS_FOR_LINE:
                line = self.redactor.line(f"{markdown_code(task)} fails here: {fix}.")
                if not (loosens(line) or is_redacted(line) or told.to_avoid(task)):
                    last = day_of(max(failure.time for failure in fixed))
                    lines.append({"line": line, "sessions": _sessions(fixed), "last": last, "said": []})
        return lines


def _kind(key: str, failures: list[Failure]) -> str:
    """One cause, one command with many causes, or a call that the client refused to make."""
    if not key:
        return "command"
    return "misuse" if failures[0].is_misuse else "cause"


def _sessions(failures: list[Failure]) -> int:
    return len({failure.session for failure in failures})


def _usual_fix(failures: list[Failure]) -> tuple[str, list[Failure]]:
    """What ended them in the most sessions, and those that it ended. What worked only once may have been chance."""
    by_fix: dict[str, list[Failure]] = defaultdict(list)
    for failure in failures:
        if failure.fix:
            by_fix[failure.fix].append(failure)
    fix, fixed = max(by_fix.items(), key=lambda pair: _sessions(pair[1]), default=("", []))
    return (fix, fixed) if _sessions(fixed) > 1 else ("", [])


def _task_of(command: str) -> str:
    """The programs and subcommands of its first line, such as `npm run lint`: no flag, path or value."""
    tasks = []
    for step in command[:1000].strip().partition("\n")[0].split("&&")[:4]:
        words = list(dropwhile(lambda word: "=" in word, step.split()))
        if words and words[0] != "cd":
            tasks.append(" ".join([words[0], *takewhile(TASK_WORD.fullmatch, words[1:4])]))
    return " && ".join(tasks)


def _without_place(line: str) -> str:
    """A compiler's or a linter's message, less its file and line. Any other line stays as it is."""
    return line.partition(": ")[2] if is_diagnostic(line) or "): error " in line else line


def _command_error(output: str) -> str:
    """The key of a command's error. A compiler's or linter's complaint is the same one in any file, of any name."""
    line = cause(output)
    message = _without_place(line)
    if message == line:
        return signature(output)
    if rule := RULE.search(message):
        return rule[1] or rule[2]
    return " ".join(NAME.sub("", message.replace("error: ", "").partition(": ")[0]).split()[:4]) or signature(output)


def _first_sentence(output: str) -> str:
    return re.split(r"(?<=\w\w)\. |\n", CLIENT_TAG.sub("", output).strip(), maxsplit=1)[0].rstrip(".")


def _tool_error(call: Call) -> str:
    """The key of another tool's error. It is one sentence, in which numbers and paths vary."""
    sentence = re.sub(r"\S*[/\d]\S*", "", _first_sentence(call.result[:300]))
    return sentence and f"{call.tool}: {sentence}"
