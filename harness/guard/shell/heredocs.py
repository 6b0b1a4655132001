"""The text of heredocs."""

from __future__ import annotations

from harness.guard.shell import ShellSyntaxError
from harness.guard.shell.nodes import Substitution, Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shell.nodes import Part
    from harness.guard.shell.parser import Parser

STOPS = frozenset("\\$`")


def read_bodies(parser: Parser) -> None:
    """Give each waiting redirection its text, from the start of a line."""
    waiting, parser.heredocs = parser.heredocs, []
    for redirect in waiting:
        delimiter, quoted = _delimiter(redirect.target)
        body = _lines_until(parser, delimiter, strip_tabs=redirect.operator == "<<-")
        redirect.target = Word.of(body)
        if not quoted and ("$" in body or "`" in body or "\\" in body):
            if body not in parser.notes.heredocs:
                parser.notes.heredocs[body] = _expanded(parser.inner(body))
            redirect.target = parser.notes.heredocs[body]


def _delimiter(word: Word) -> tuple[str, bool]:
    """The line that ends a heredoc, and whether any of it was quoted."""
    pieces = [part.value if isinstance(part, Text) else "$" + getattr(part, "name", "") for part in word.parts]
    return "".join(pieces), any(getattr(part, "quoted", False) for part in word.parts)


def _lines_until(parser: Parser, delimiter: str, strip_tabs: bool) -> str:
    """Read a heredoc's lines and its delimiter, and give the lines."""
    text, start = parser.text, parser.position
    stop = _skip_past(parser, delimiter, strip_tabs)
    body = text[start:stop]
    if body and not body.endswith("\n"):
        body += "\n"
    return "\n".join([line.lstrip("\t") for line in body.split("\n")]) if strip_tabs else body


def _skip_past(parser: Parser, delimiter: str, strip_tabs: bool) -> int:
    """Move past the delimiter, and give the place where its line starts.

    Only the lines that hold it are looked at, since a heredoc inside others is read once for each.
    """
    text = parser.text
    stop = resume = len(text)
    while parser.position < len(text) and (found := text.find(delimiter, parser.position)) >= 0:
        first = text.rfind("\n", parser.position, found) + 1 or parser.position
        end = text.find("\n", found) % (len(text) + 1)
        line = text[first:end].lstrip("\t") if strip_tabs else text[first:end]
        parser.position = end + 1
        if line == delimiter:
            stop, resume = first, min(end + 1, len(text))
            break
        if parser.open_substitutions and line.startswith(delimiter + ")"):
            stop, resume = first, end - len(line) + len(delimiter)
            break
    parser.position = resume
    return stop


def _expanded(reader: Parser) -> Word:
    """All of the reader's text. The shell meets a syntax error in it only after it has run what stands before."""
    text, depth = reader.text, reader.depth
    parts: list[Part] = []
    while True:
        parts.append(Text(reader.run_until(STOPS), True))
        start = reader.position
        if start >= len(text):
            return Word(parts)
        if text.startswith('\\"', start):  # here the backslash stays
            parts.append(Text('\\"', True))
            reader.position += 2
            continue
        try:
            reader.quote_or_expansion(parts, True)
        except ShellSyntaxError:
            break
    reader.notes.failed = True
    parts.append(Text(text[start:], True))
    if reader.salvage and text[start] == "$":  # an unclosed backtick is an error in any shell
        parts.append(Substitution("$(", reader.salvage(text[start + 1 :], depth + 1, reader.notes), True))
    return Word(parts)
