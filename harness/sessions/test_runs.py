"""How the tests stood when they last ran, and which of them failed."""

from __future__ import annotations

import re
from typing import NamedTuple

from harness import LimitError
from harness.clients.transcript import Call
from harness.guard.hidden_failure import failed_behind_pipe
from harness.guard.runs.command_line import Step, step_of, steps_of
from harness.guard.runs.suites import Suite, suite_of
from harness.sessions.clipping import clip, some
from harness.text import runners
from harness.text.failures import plain_lines, summary, untagged
from harness.text.runners import ANY, FAILED, PASSED
from harness.workspace.redactor import Redactor

COLLECT = ["evidence", "collect"]
LONGEST_COMMAND = 2000
STALE = ". Files were edited after it"


class Run(NamedTuple):
    command: str
    verdict: str  # passed, failed or ran
    output: str
    suite: Suite
    is_only_a_check: bool  # a task named `check` may run no test
    failing: list[str]


class TestRuns:
    __test__ = False  # not for pytest to collect

    def __init__(self, redactor: Redactor) -> None:
        self.redactor = redactor
        self.latest: Run | None = None
        self.failure: Run | None = None  # the latest in which a test failed, until a passing run covers it
        self.is_stale = False  # a file was edited since the latest
        self.restored = ""

    def restore(self, words: str) -> None:
        """Start from what a restored save said of its tests."""
        self.restored, self.is_stale = words, False

    def see(self, call: Call, result: str) -> bool:
        """Take in a call, with its redacted result. True if it ran tests."""
        steps = _steps(call.command) if call.has_run and not call.input.get("run_in_background") else []
        output = "\n".join(line[:400] for line in clip(result, 60_000).splitlines()) if steps else ""
        step, suite = next(((step, suite) for step in steps if (suite := _suite(step, output))), (None, None))
        if not step or not suite:
            return False
        verdict = _verdict(call, output, step, steps)
        failing = _failing(output) if verdict == "failed" else []
        run = self.latest = Run(call.command, verdict, output, suite, "check" in step.words, failing)
        self.is_stale = False
        if failing:
            self.failure = run
        elif run.verdict == "passed" and self.failure and _covers(run, self.failure):
            self.failure = None
        return True

    def in_words(self) -> str:
        words = self._told(self.latest) if self.latest else self.restored
        if words and self.is_stale and STALE not in words:
            words += STALE
        if self.failure and self.failure is not self.latest:
            words += f". An earlier run, which that one may not cover, {self._told(self.failure)}"
        return words

    def _told(self, run: Run) -> str:
        told = f"{run.verdict}: `{clip(self.redactor.outline(run.command), 200)}`"
        if run.verdict != "failed":
            return told
        if run.failing:
            return f"{told}. Failing: {some(run.failing, 6, '; ', 500)}"
        why = _tally(run.output) or summary(run.output).splitlines()[:2]
        return f"{told}: {' / '.join(why)}" if why else told


def _steps(command: str) -> list[Step]:
    """The steps of a line that may run tests; none of any other."""
    command = command[:LONGEST_COMMAND]
    try:
        return steps_of(command, "/", {}) if runners.may_run_tests(command) or " ".join(COLLECT) in command else []
    except LimitError:
        return []


def _suite(step: Step, output: str) -> Suite | None:
    """The tests that a step ran. `docker exec app pytest` counts too, and `npm run check` if it shows any."""
    unknown = Suite(ANY, "", step.folder, [], is_narrowed=False)
    if step.program == "harness" and step.words[1:3] == COLLECT:
        given = step.words[step.words.index("--") + 1 :] if "--" in step.words else []
        return suite_of(step_of(given, step.folder, step.env)) or unknown
    if suite := suite_of(step):
        return suite
    starts_another = not {"run", "exec", "check"}.isdisjoint(step.words[1:3])
    if not starts_another or not runners.may_run_tests(" ".join(step.words)):
        return None
    for at in range(1, len(step.words)):
        if suite := suite_of(Step(step.words[at:], step.folder, {})):
            return suite
    has_tests = _failing(output) or any(runners.tally(line).get(PASSED) for line in plain_lines(output))
    return unknown if has_tests else None


def _failing(output: str) -> list[str]:
    """The names of the tests that failed. A subtest's name stands for its parent too."""
    lines = [form for line in plain_lines(output) for form in (line, untagged(line))]
    names = dict.fromkeys(filter(None, (runners.failed_test(line) or runners.marked_test(line) for line in lines)))
    parents = {name.rpartition("/")[0] for name in names}
    return [name for name in names if name not in parents]


def _tally(output: str) -> list[str]:
    """The counts, if some tests passed and some failed. Any error there may be one that a passing test logs."""
    lines = plain_lines(output)
    passed, failed = ([line for line in lines if runners.tally(line).get(kind)][-1:] for kind in (PASSED, FAILED))
    return list(dict.fromkeys(failed + passed)) if passed and failed else []


def _verdict(call: Call, output: str, step: Step, steps: list[Step]) -> str:
    if call.outcome == "failed":
        return "failed"
    if not step.hidden_by and (suite_of(step) or step.program == "harness"):  # another wrapper may drop the exit code
        return "passed"
    lines = plain_lines(output)
    if _failing(output) or any(runners.tally(line).get(FAILED) for line in lines):
        return "failed"
    if failed_behind_pipe(call.command, output):
        return "failed"
    is_cut_short = any(len(output.splitlines()) >= _lines_kept(other) for other in steps if other.program == "head")
    return "passed" if any(map(runners.tells_of_a_pass, lines)) and not is_cut_short else "ran"


def _lines_kept(head: Step) -> int:
    number = re.search(r"\d{1,9}", " ".join(head.words[1:]))
    return int(number[0]) if number else 10


def _targets(suite: Suite) -> list[str]:
    """The words in the last part of each path or test name that the run was limited to."""
    names = [path.rstrip("./").rpartition("/")[2].partition(".")[0] for path in suite.paths]
    return re.findall(r"[\w-]{3,}", " ".join(names))


def _covers(passed: Run, failed: Run) -> bool:
    """As `Suite.covers`, but with no tree to look at: a part covers a failure that names it."""
    if not passed.suite.is_kin(failed.suite) or failed.suite.name not in ("", passed.suite.name):
        return False
    if passed.is_only_a_check and not failed.is_only_a_check:
        return False
    targets = _targets(passed.suite)
    return not targets or any(target in failed.command or target in failed.output for target in targets)
