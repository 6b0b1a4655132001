"""SQL text to statements, each a list of tokens. One pass, for the dialects in common use."""

from __future__ import annotations

from harness.base.disk import BOM
from harness.guard.effects.model import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

ROUTINES = frozenset("trigger procedure proc function event".split())
SPECIAL = "\1"
MARKS = str.maketrans(dict.fromkeys("'\"`-/#$\\\n", SPECIAL))
PUNCTUATION = str.maketrans({**{mark: f" {mark} " for mark in ";(),="}, "[": "", "]": "", BOM: " ", UNKNOWN: "…"})
ONE_WORD = str.maketrans(dict.fromkeys(" \t\r\n;(),=", "_"))
STRING, QUOTED = "'", '"'  # the first character of a token that is a string, and the mark on a quoted name


def statements(text: str, mysql: bool) -> Iterator[list[str]]:
    """Each statement's tokens. The `BEGIN … END` body of a routine belongs to its CREATE, semicolons and all."""
    statement: list[str] = []
    blocks, in_routine, previous = 0, False, ""
    for token in [*_tokens(text, mysql), "go"]:
        word = token.lower()
        if word == "go" or (word == ";" and blocks <= 0):
            if statement:
                yield statement
            statement, blocks, in_routine = [], 0, False
            continue
        statement.append(token)
        if in_routine:
            blocks += _blocks_opened(previous, word)
        else:
            in_routine = word in ROUTINES and _defines_routine(statement)
        previous = word


def _blocks_opened(previous: str, word: str) -> int:
    """How a word of a routine changes the number of open blocks."""
    if previous == "end" and word in ("if", "loop", "while", "repeat"):
        return 1  # takes back the END, which closed nothing that was counted
    if word == "end":
        return -1
    return 1 if word == "begin" or (word == "case" and previous != "end") else 0


def _defines_routine(start: list[str]) -> bool:
    if len(start) >= 10:
        return False
    words = [token.lower() for token in start]
    return words[0] == "create" and not {"table", "view", "index"}.intersection(words)


def _tokens(text: str, mysql: bool) -> list[str]:
    """Words, punctuation and strings. Comments and the client's own commands are left out."""
    marks = text.translate(MARKS)
    tokens: list[str] = []
    plain: list[str] = []
    at = _past_dot_command(text, 0)
    while True:
        start = marks.find(SPECIAL, at)
        plain.append(text[at : start if start >= 0 else None])
        if start < 0:
            return tokens + "".join(plain).translate(PUNCTUATION).split()
        piece, at = _special(text, start, mysql)
        if piece[:1] == STRING:
            tokens += [*"".join(plain).translate(PUNCTUATION).split(), piece]
            plain = []
        else:
            plain.append(piece)


def _special(text: str, at: int, mysql: bool) -> tuple[str, int]:
    """What the quote, comment or other mark at `at` stands for, and where it ends."""
    first = text[at]
    if first == "\n":
        return " ", _past_dot_command(text, at + 1)
    if first in "'\"`":
        return _quoted(text, at, mysql)
    if first == "\\":  # a command of psql or mysql; `\gexec` runs what the query gives back
        end = at + 2 if mysql else _find(text, "\n", at)
        return " execute ; " if text.startswith("\\gexec", at) else " ; ", end
    if first == "$":
        return _dollar(text, at, mysql)
    after_comment = _past_comment(text, at, mysql)
    return (first, at + 1) if after_comment is None else (" ", after_comment)


def _quoted(text: str, at: int, mysql: bool) -> tuple[str, int]:
    """The string or quoted name that starts here, and where it ends."""
    is_string = text[at] == "'"
    end = _closing_quote(text, at, mysql or (is_string and text[at - 1 : at] in ("e", "E")))
    body = text[at + 1 : end]
    return STRING + body if is_string else QUOTED + body.translate(ONE_WORD), end + 1


def _dollar(text: str, at: int, mysql: bool) -> tuple[str, int]:
    """A string between two `$tag$`, MySQL's usual delimiter `$$`, or a plain `$`; and where it ends."""
    if not mysql and not text[at - 1 : at].isalnum():
        tag, dollar, _ = text[at + 1 : at + 65].partition("$")
        if dollar and (not tag or tag.isidentifier()):
            start = at + len(tag) + 2
            end = _find(text, f"${tag}$", start)
            return STRING + text[start:end], end + len(tag) + 2
    return (" ; ", at + 2) if text.startswith("$$", at) else ("$", at + 1)


def _past_comment(text: str, at: int, mysql: bool) -> int | None:
    """Where the comment that starts here ends; None if none does."""
    pair, starts_line = text[at : at + 2], text[at - 1 : at] in ("", "\n")
    if pair in ("--", "//") or (text[at] == "#" and (mysql or (pair == "# " and starts_line))):
        return _find(text, "\n", at)
    if text.startswith("/*!", at):  # MySQL runs what is in this comment, after a version number
        return at + 9 - len(text[at + 3 : at + 9].lstrip("0123456789"))
    return _find(text, "*/", at + 2) + 2 if pair == "/*" else None


def _closing_quote(text: str, start: int, escapes: bool) -> int:
    """Where the quote at `start` is closed. In any dialect, the quote in `it\\'s` is meant as a part of the string."""
    quote, at = text[start], start + 1
    while True:
        end = _find(text, quote, at)
        following = text[end + 1 : end + 2]
        backslashes = end - at - len(text[at:end].rstrip("\\"))
        if end < len(text) and backslashes % 2 and (escapes or following.isalnum()):
            at = end + 1
        elif following == quote:
            at = end + 2
        else:
            return end


def _past_dot_command(text: str, at: int) -> int:
    """The end of a line such as SQLite's `.headers on`, which has no semicolon; `at` for any other line."""
    return _find(text, "\n", at) if text.startswith(".", at) and text[at + 1 : at + 2].isalpha() else at


def _find(text: str, wanted: str, start: int) -> int:
    found = text.find(wanted, start)
    return len(text) if found < 0 else found
