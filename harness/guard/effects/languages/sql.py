"""Find the statement in SQL text that would destroy data. One pass, for the dialects in common use."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

VERBS = ("drop", "truncate", "delete", "update", "overwrite")
OBJECTS = frozenset(
    "table tables database schema keyspace index view sequence type domain function procedure routine trigger user role"
    " extension tablespace policy owned publication subscription server event dictionary warehouse stage login".split()
)
QUALIFIERS = frozenset("materialized foreign external if not exists only concurrently ignore low_priority".split())
# What `ALTER … DROP` can take away without losing a row or a value.
NO_DATA = frozenset("constraint default not null index key primary foreign check unique identity expression".split())
ROUTINES = frozenset("trigger procedure proc function event".split())
# Statements that name a verb without carrying it out, and words after which a verb is no statement.
MENTIONS = frozenset("create grant revoke deny show comment help describe desc".split())
NOT_A_START = frozenset("for on do key of or before after , = select".split())
RUNS_TEXT = frozenset("do execute exec sp_executesql".split())
TEMPORARY = ("#", "@", "temp.", "pg_temp.")
MAX_NESTING = 3

SPECIAL = "\1"
MARKS = str.maketrans(dict.fromkeys("'\"`-/#$\\\n", SPECIAL))
PUNCTUATION = str.maketrans({**{each: f" {each} " for each in ";(),="}, "[": "", "]": "", "\ufeff": " ", UNKNOWN: "…"})
ONE_WORD = str.maketrans(dict.fromkeys(" \t\r\n;(),=", "_"))
STRING, QUOTED = "'", '"'  # the first character of a token that is a string, and the mark on a quoted name


def destructive(text: str, mysql: bool = False, depth: int = 0) -> str:
    """What the first destructive statement would do, such as "drop the table orders"; empty if there is none.

    `mysql` says that a backslash escapes a quote, `#` starts a comment and `$$` quotes nothing.
    """
    lowered = text.lower()
    if not any(verb in lowered for verb in VERBS):
        return ""
    if depth > MAX_NESTING:
        return "run SQL that is quoted too many times over to read"
    temporary: set[str] = set()
    in_transaction, uncommitted = False, ""
    for tokens in _statements(_tokens(text, mysql)):
        words = [token.lower() for token in tokens]
        if words[0] in ("begin", "start") and (words[1:] or ["work"])[0] in ("transaction", "tran", "work"):
            in_transaction = True
        elif words[0] in ("commit", "end"):
            in_transaction = False
        elif words[0] == "rollback" and in_transaction and "to" not in words:
            in_transaction, uncommitted = False, ""
        elif words[0] == "create" and "table" in words[:5] and {"temp", "temporary"} & set(words[:5]):
            temporary.update(name.lower() for name in _names(tokens, words.index("table") + 1))
        if uncommitted and not in_transaction:
            return uncommitted
        for deed, names in _deeds(tokens, words):
            lasting = [name for name in names if name.lower() not in temporary and not name.startswith(TEMPORARY)]
            if lasting or not names:
                what = f"{deed} {', '.join(lasting[:4])}".strip()
                if not (in_transaction and "every row" in deed):  # some servers cannot roll back anything but rows
                    return what
                uncommitted = uncommitted or what
        if RUNS_TEXT.intersection(words) and words[0] not in MENTIONS:
            for token in tokens:
                what = destructive(token[1:], mysql, depth + 1) if token[0] == STRING else ""
                if what:
                    return what
    return uncommitted


def _deeds(tokens: list[str], words: list[str]) -> Iterator[tuple[str, list[str]]]:
    """What one statement destroys. A verb need not come first: it may follow a CTE, `IF …` or `THEN`."""
    if words[0] in MENTIONS or (words[0] == "explain" and not {"analyze", "analyse"} & set(words[:12])):
        return
    if words[0] == "alter":
        yield from _dropped_parts(tokens, words) if words[1:2] == ["table"] else ()
        return
    unfiltered: list[tuple[str, list[str]] | None] = [None]  # for each open parenthesis, a change that lacks its WHERE
    merges = "merge" in words
    last_set = max((index for index, word in enumerate(words) if word == "set"), default=0)
    for index, word in enumerate(words):
        if word == "(":
            unfiltered.append(None)
        elif word == "where":
            unfiltered[-1] = None
        elif word == ")" and len(unfiltered) > 1:
            yield from filter(None, [unfiltered.pop()])
        elif word in VERBS and index + 1 < len(words) and not (index and words[index - 1] in NOT_A_START):
            start = _past_qualifiers(words, index + 1)
            following = "".join(words[start : start + 1])
            if word == "drop" and following in OBJECTS:
                owned = following == "owned"
                yield (
                    "drop all that belongs to" if owned else f"drop the {following}",
                    _names(tokens, start + 1 + owned),
                )
            elif word == "truncate" and following != "(":
                yield "empty the table", _names(tokens, start + (following == "table"))
            elif word == "overwrite" and words[index - 1] == "insert" and following != "directory":
                yield "replace the contents of", _names(tokens, start + (following in ("table", "into")))
            elif not merges and word == "delete" and (not index or "from" in words[start : start + 2]):
                yield from filter(None, unfiltered[-1:])
                unfiltered[-1] = "delete every row of", _names(tokens, start + (following == "from"))
            elif not merges and word == "update" and last_set > start:
                yield from filter(None, unfiltered[-1:])
                unfiltered[-1] = "change every row of", _names(tokens, start + 2 * (following == "or"))
    yield from filter(None, unfiltered)


def _dropped_parts(tokens: list[str], words: list[str]) -> Iterator[tuple[str, list[str]]]:
    for index, word in enumerate(words[:-1]):
        following = words[index + 1]
        if word in ("drop", "truncate") and following not in NO_DATA:
            part = "partition" if following == "partition" else "column"
            names = _names(tokens, index + 1 + (following == part))[:1]
            yield " ".join([f"{word} the {part}", *names, "of"]), _names(tokens, 2)


def _past_qualifiers(words: list[str], index: int) -> int:
    while index < len(words) and words[index].lower() in QUALIFIERS:
        index += 1
    return index


def _names(tokens: list[str], index: int) -> list[str]:
    """The list of names that starts here."""
    index = _past_qualifiers(tokens, index)
    names = tokens[index : index + 1]
    while tokens[index + 1 : index + 2] == [","]:
        index += 2
        names += tokens[index : index + 1]
    return [name.replace(QUOTED, "").lstrip(STRING) for name in names]


def _statements(tokens: list[str]) -> Iterator[list[str]]:
    """The `BEGIN … END` body of a trigger or procedure belongs to its CREATE, semicolons and all."""
    statement: list[str] = []
    blocks, in_routine, previous = 0, False, ""
    for token in tokens:
        word = token.lower()
        if word == "go" or (word == ";" and blocks <= 0):
            if statement:
                yield statement
            statement, blocks, in_routine = [], 0, False
            continue
        statement.append(token)
        if not in_routine:
            in_routine = word in ROUTINES and len(statement) < 10 and _defines_routine(statement)
        elif previous == "end" and word in ("if", "loop", "while", "repeat"):
            blocks += 1
        elif word == "end":
            blocks -= 1
        elif word == "begin" or (word == "case" and previous != "end"):
            blocks += 1
        previous = word
    if statement:
        yield statement


def _defines_routine(start: list[str]) -> bool:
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
    first, pair, before = text[at], text[at : at + 2], text[at - 1 : at]
    if first == "\n":
        return " ", _past_dot_command(text, at + 1)
    if first in "'\"`":
        end = _closing_quote(text, at, mysql or (first == "'" and before in ("e", "E")))
        body = text[at + 1 : end]
        return STRING + body if first == "'" else QUOTED + body.translate(ONE_WORD), end + 1
    if pair in ("--", "//") or (first == "#" and (mysql or (pair == "# " and before in ("", "\n")))):
        return " ", _find(text, "\n", at)
    if text.startswith("/*!", at):  # MySQL runs what is in this comment, after a version number
        return " ", at + 9 - len(text[at + 3 : at + 9].lstrip("0123456789"))
    if pair == "/*":
        return " ", _find(text, "*/", at + 2) + 2
    if first == "\\":  # a command of psql or mysql; `\gexec` runs what the query gives back
        ends = at + 2 if mysql else _find(text, "\n", at)
        return " execute ; " if text.startswith("\\gexec", at) else " ; ", ends
    if first == "$" and not mysql and not before.isalnum():
        tag, dollar, _ = text[at + 1 : at + 65].partition("$")
        if dollar and (not tag or tag.isidentifier()):
            start = at + len(tag) + 2
            end = _find(text, f"${tag}$", start)
            return STRING + text[start:end], end + len(tag) + 2
    return (" ; ", at + 2) if pair == "$$" else (first, at + 1)


def _closing_quote(text: str, start: int, escapes: bool) -> int:
    """In any dialect, the quote in `it\\'s` is meant as a part of the string."""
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
    """A line such as SQLite's `.headers on` has no semicolon to end it."""
    return _find(text, "\n", at) if text.startswith(".", at) and text[at + 1 : at + 2].isalpha() else at


def _find(text: str, wanted: str, start: int) -> int:
    found = text.find(wanted, start)
    return len(text) if found < 0 else found
