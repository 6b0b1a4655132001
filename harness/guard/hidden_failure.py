"""A command that failed although its line exited with 0, as `pytest | tail` does. Only the output can tell."""

from __future__ import annotations

from harness import LimitError
from harness.text.runners import (
    ERRORS,
    FAILED,
    PASS_MARKS,
    PASSED_TEST,
    failed_test,
    only_runs_tests,
    tally,
    tells_of_a_pass,
)

CHECKS = "test lint build check tsc vet clippy mypy pyright ruff jest spec make compile biome verify".split()
# What these print is a file or a log, and a failure in it is not theirs.
READERS = frozenset("cat head tail sed awk grep rg less bat jq diff find ls echo printf git gh curl logs log".split())
REFUSALS = (
    "command not found|: not found|unknown flag|unknown option|unknown command|unrecognized |illegal option|"
    "invalid option|no module named|missing script|script not found"
).split("|")
VERDICT_STARTS = ("FAIL ", "FAIL:", "FAILED", "not ok ", "npm ERR!", "npm error", "BUILD FAIL")
VERDICTS = ("task failed", ": *** [", "ELIFECYCLE", "error TS", "BUILD FAILURE", '" exited with code', "error: Recipe")
# A test that passes may log these too.
ERROR_STARTS = ("error:", "error[", "Error:", "ERROR:", "fatal:", "panic:", "Traceback (")
TEST_NAMES = (*PASS_MARKS, *PASSED_TEST, "ok ", "=== RUN")  # a test's name may say anything
RED_HINTS = ("fail", "err", "issues", "not ok", "***", "elifecycle", "exited", "traceback")
MAX_READ = 8000  # from each end


def failed_behind_pipe(command: str, output: str) -> bool:
    """Whether the output of a line that exited with 0 shows that a command before a `|`, `||` or `;` failed."""
    if len(output) > 2 * MAX_READ:
        output = f"{output[:MAX_READ]}\n{output[-MAX_READ:]}"
    first_line = output[:300].lstrip().partition("\n")[0].lower()
    is_refusal = any(refusal in first_line for refusal in REFUSALS)
    is_from_git = first_line.startswith(("fatal: ", "unknown flag"))
    is_red = _may_have_check(command) and _may_be_red(output.lower()) and _is_red(output)
    hidden = _hidden_commands(command) if is_refusal or is_from_git or is_red else []  # only then is it worth parsing
    if not hidden:
        return False
    if is_refusal and not any(map(_reads_text, hidden)):
        return True
    return (is_from_git and hidden[0][0] in ("git", "gh")) or (is_red and any(map(_is_check, hidden)))


def _may_have_check(command: str) -> bool:
    for sign in ";&|(){}":
        command = command.replace(sign, "\n")
    return any(_is_check([word for word in piece.split() if "=" not in word]) for piece in command.split("\n"))


def _hidden_commands(command: str) -> list[list[str]]:
    """The words of each command whose exit code the line drops."""
    from harness.guard.shell.exit_status import ExitStatus, hidden_commands
    from harness.guard.shell.nodes import Text
    from harness.guard.shell.parser import parse

    try:
        hidden = list(hidden_commands(parse(command[:MAX_READ]), ExitStatus()))
    except LimitError:
        return []
    commands = [
        ["".join([part.value for part in word.parts if isinstance(part, Text)]) for word in simple.words]
        for simple in hidden
    ]
    return [words for words in commands if words and words[0] != "cd"]


def _reads_text(words: list[str]) -> bool:
    return not READERS.isdisjoint(words[:3])


def _is_check(words: list[str]) -> bool:
    if _reads_text(words):
        return False
    return any(map(only_runs_tests, words[:5])) or any(check in word for word in words[:5] for check in CHECKS)


def _may_be_red(lower: str) -> bool:
    """Spares most green runs a reading line by line."""
    return any(hint in lower for hint in RED_HINTS) or (": " in lower and " passed" not in lower)


def _is_red(output: str) -> bool:
    from harness.text.failures import is_diagnostic, plain_lines

    lines = plain_lines(output)
    said = [line for line in lines if not line.startswith(TEST_NAMES)]
    if any(map(_is_verdict, said)):
        return True
    has_passed = any(map(tells_of_a_pass, lines))
    return not has_passed and any(line.startswith(ERROR_STARTS) or is_diagnostic(line) for line in lines)


def _is_verdict(line: str) -> bool:
    counts = tally(line)
    if counts.get(FAILED) or counts.get(ERRORS) or failed_test(line):
        return True
    return f"{line} ".startswith(VERDICT_STARTS) or any(verdict in line for verdict in VERDICTS)
