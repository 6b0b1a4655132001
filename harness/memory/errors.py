"""The telling lines of a failed call's output, and a name under which the same failure is known again."""

from __future__ import annotations

from harness.base.store import digest

MAX_LINES, MAX_WIDTH = 3, 240
CAUSES = (
    "error:|error[|error ts|exception:|fatal:|panic:|not found|no such|cannot |can't |could not|couldn't|unable to|"
    "denied|refused|missing|undefined|unknown |unrecognized|invalid|not set|not defined|not installed|no module|"
    "no rule to|already in use|already exists|must be|requires |is required|unsupported|timed out|not permitted|"
    "not running|externally-managed|ошибка|не найден|не удалось|错误|找不到|未找到"
).split("|")
SYMPTOMS = ("error", "fail", "err!", "exception", "abort", "panic")
# Source lines that a traceback quotes, and remarks that are no cause.
NOISE = ("exit code ", "traceback ", 'file "', "at ", "raise ", "throw ", "except ", ">", "warning", "hint:", "note:")
GENERAL_WORDS = frozenset(
    "error errors err fail failed failure failures failing fatal exit exited code status with command process test"
    " passed skipped warning warnings in of the a an s ms make npm build assertionerror assert exception timed out"
    " found aborted non zero returned total suites true false none e tmp elifecycle see above for more details some"
    " compilation occurred unknown m tests after".split()
)
TEMP_FOLDERS = ("/tmp/", "/var/folders/")


def summary(text: str) -> str:
    """The first lines that name a cause or, with none, a symptom. Other output is never kept."""
    lines = _own_lines(text)
    for hints in (CAUSES, SYMPTOMS):
        telling = [line for line, lower in zip(lines, map(str.lower, lines)) if any(hint in lower for hint in hints)]
        if telling:
            return "\n".join(line[:MAX_WIDTH] for line in telling[:MAX_LINES])
    return ""


def signature(text: str) -> str:
    """A name for the failure, the same for an output and its summary. Empty if the words would fit any failure."""
    for line in summary(text).splitlines():
        words = _steady_words(line)
        if len(set(words) - GENERAL_WORDS) >= 2 and ": *** [" not in line:  # make only says that a recipe failed
            return digest(" ".join(words))
    return ""


def _own_lines(text: str) -> list[str]:
    """Each distinct line, but for those that quote source or only remark."""
    lines = [" ".join(line[: 4 * MAX_WIDTH].split()) for line in _without_colours(text).splitlines()]
    return [line for line in dict.fromkeys(lines) if not line.lower().startswith(NOISE) and not _is_quoted(line)]


def _without_colours(text: str) -> str:
    first, *rest = text.split("\x1b[")
    return first + "".join([part.lstrip("0123456789;?")[1:] for part in rest])


def _is_quoted(line: str) -> bool:
    """Whether it is a compiler's `12 | source`."""
    number, bar, _ = line.partition("|")
    return bool(bar) and (not number or number.strip().isdigit())


def _steady_words(line: str) -> list[str]:
    """The words, less what differs from run to run: numbers, hashes, temp paths, and the shell's name for itself."""
    words: list[str] = []
    for token in line.lower().split():
        if any(folder in token for folder in TEMP_FOLDERS):
            words.append("tmp")
        elif token != "line" and token.rpartition("/")[2] not in ("bash:", "sh:", "zsh:", "eval:"):
            words += _words_in(token)
    return words


def _words_in(token: str) -> list[str]:
    words: list[str] = []
    for word in "".join([letter if letter.isalnum() else " " for letter in token]).split():
        is_hash = len(word) >= 7 and not word.strip("0123456789abcdef") and not word.isalpha()
        if not word[0].isdigit() and not is_hash:
            words += [word] if word < "\u2e80" else word  # Chinese has no spaces
    return words
