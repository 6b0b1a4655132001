"""The telling lines of a failed call's output, and a name under which the same failure is known again."""

from __future__ import annotations

from harness.base.store import digest
from harness.text.runners import FAILED, PASS_MARKS, PASSED, PASSED_TEST, failed_test, tally
from harness.text.words import runs_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

MAX_LINES, MAX_WIDTH = 3, 240
CAUSES = (
    "error:|error[|error ts|exception:|fatal:|panic:|not found|no such|cannot |can't |could not|couldn't|unable to|"
    "denied|refused|missing|undefined|unknown |unrecognized|invalid|not set|not defined|not installed|no module|"
    "no rule to|already in use|already exists|must be|requires |is required|unsupported|timed out|not permitted|"
    "not running|externally-managed|illegal |unexpected |not recognized|not a |no matches|exclude all|rejected|"
    "graphql:|not trusted|"
    "ошибка|не найден|не удалось|错误|找不到|未找到"
).split("|")
SYMPTOMS = ("error", "fail", "err!", "exception", "abort", "panic")
# Source lines that a traceback quotes, commands that a runner echoes, tests that passed, and remarks.
NOISE = (
    *("exit code ", "traceback ", 'file "', "at ", "raise ", "throw ", "except ", ">", "$ ", "warning", "hint:"),
    *("note:", "npm warn", "=== ", "--- pass", "--- skip", "ok ", "pass ", "(pass)", *PASS_MARKS),
)
# What a task runner says of any task that fails.
RUNNER_LINES = (
    "task failed|: *** [|elifecycle|exited with code|exited with status|failed with exit code|exited (|"
    "command failed|run failed|error: recipe |failed to run task|execution failed for task|failed to execute goal|"
    "could not compile|test failed, to rerun|a complete log of|lifecycle script|_run_first_fail|finished with error|"
    "errors were emitted|"
    "npm error code|npm error path|npm error workspace|npm error location|npm error command|npm err! code|npm err! path"
).split("|")
GENERAL_WORDS = frozenset(
    "error errors err fail failed failure failures failing fatal exit exited code status with command process test"
    " passed skipped warning warnings in of the a an s ms make npm build assertionerror assert exception timed out"
    " found aborted non zero returned total suites true false none e tmp elifecycle see above for more details some"
    " compilation occurred unknown m tests after".split()
)
SHELLS = ("bash", "sh", "zsh", "eval", "(eval)")
TEMP_FOLDERS = ("/tmp/", "/var/folders/")


def summary(text: str) -> str:
    """The first lines that name a cause or, with none, a symptom. Other output is never kept."""
    lines = _own_lines(text)
    return _telling(_after_green_tests(lines)) or _telling(lines)


def cause(text: str) -> str:
    """The line that says why a command failed. Empty if the words would fit any failure."""
    return next((line for line in summary(text).splitlines() if len({*_steady_words(line)} - GENERAL_WORDS) >= 2), "")


def signature(text: str) -> str:
    """A name for the cause, the same from run to run, and for an output and its summary. Empty if there is no cause."""
    line = cause(text)
    return digest(" ".join(_steady_words(line))) if line else ""


def is_diagnostic(line: str) -> bool:
    """Whether it is a compiler's or a linter's `path:line:column: message`."""
    place, _, message = line.partition(": ")
    path, *numbers = place.split(":")
    is_place = "." in path and " " not in path and len(numbers) == 2 and all(map(str.isdigit, numbers))
    return is_place and not message.startswith(("warning", "note"))


def plain_lines(text: str) -> list[str]:
    """Each distinct line, without colours and with single spaces."""
    if "\x1b" in text:
        from harness.text.display import without_colours

        text = without_colours(text)
    return list(dict.fromkeys(" ".join(line[: 4 * MAX_WIDTH].split()) for line in text.splitlines()))


def _after_green_tests(lines: list[str]) -> list[str]:
    """The lines after tests that all passed, if any did. The errors that those log are no cause."""
    if any(tally(line).get(FAILED) for line in lines):
        return []
    return next((lines[at + 1 :] for at in reversed(range(len(lines))) if tally(lines[at]).get(PASSED)), [])


def _telling(lines: list[str]) -> str:
    for is_telling in (_names_cause, failed_test, _names_symptom):
        if telling := list(filter(is_telling, lines)):
            return "\n".join(line[:MAX_WIDTH] for line in telling[:MAX_LINES])
    return ""


def _names_cause(line: str) -> bool:
    """A test's name may say anything, so only the rest of its line counts."""
    return is_diagnostic(line) or _has_any(line.replace(failed_test(line), "", 1), CAUSES)


def _names_symptom(line: str) -> bool:
    return _has_any(line, SYMPTOMS) and not line.startswith("0 ")


def _has_any(line: str, hints: Sequence[str]) -> bool:
    lower = line.lower()
    return any(hint in lower for hint in hints)


def _own_lines(text: str) -> list[str]:
    """The lines, but for those that quote source, only remark, or come from a task runner."""
    lines = _without_passing_logs(plain_lines(text))
    lines = [line for line in lines if not untagged(line).lower().startswith(NOISE)]
    return [line for line in lines if not _is_quoted(line) and not _has_any(line, RUNNER_LINES)]


def _without_passing_logs(lines: list[str]) -> list[str]:
    """The lines, less those between a test's start, or the verdict before it, and the verdict that it passed."""
    kept: list[str] = []
    logged: list[str] = []
    for line in lines:
        bare = untagged(line)
        logged.append(line)
        if bare.startswith(PASSED_TEST):
            logged = []
        elif failed_test(bare) or bare.startswith("=== RUN") or is_diagnostic(bare):
            kept += logged
            logged = []
    return kept + logged


def untagged(line: str) -> str:
    """The line without a `[name]` in front, as task runners and loggers put it."""
    return line.partition("] ")[2] or line if line.startswith("[") else line


def _is_quoted(line: str) -> bool:
    """Whether it is a compiler's `12 | source`."""
    number, bar, _ = line.replace("│", "|").partition("|")
    return bool(bar) and not number.strip("0123456789 +-")


def _steady_words(line: str) -> list[str]:
    """The words, less what differs from run to run: numbers, hashes, temp paths, and the shell's name for itself."""
    words: list[str] = []
    for token in line.lower().split():
        if any(folder in token for folder in TEMP_FOLDERS):
            words.append("tmp")
        elif token != "line" and token.rpartition("/")[2].rstrip("0123456789:") not in SHELLS:
            words += _words_in(token)
    return words


def _words_in(token: str) -> list[str]:
    words: list[str] = []
    for word in runs_of(token):
        is_hash = len(word) >= 7 and not word.strip("0123456789abcdef") and not word.isalpha()
        if not word[0].isdigit() and not is_hash:
            words += [word] if word < "\u2e80" else word  # Chinese has no spaces
    return words
