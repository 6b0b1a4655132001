"""The lower half of the parser: one word, with its quotes and expansions."""

from __future__ import annotations

import sys

from harness import LimitError
from harness.guard.shell import NAME_CHARACTERS, ShellSyntaxError
from harness.guard.shell.nodes import Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shell.nodes import Body, Part

MAX_DEPTH = 128
# Reading a level, and later walking it, takes a few dozen frames. Python allows 1,000 in all unless told otherwise.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 48 * MAX_DEPTH))

SEPARATORS = frozenset(" \t\n;&|<>()")
QUOTES_AND_EXPANSIONS = frozenset("\\'\"$`")
WORD_STOPS = SEPARATORS | QUOTES_AND_EXPANSIONS
EXPANDING = frozenset("*?[{~(<")


class Notes:
    """What the readers of one text have found out. Nothing is tried twice, or nesting would take exponential time."""

    def __init__(self) -> None:
        self.failed = False  # some of the text could not be parsed
        self.differs = False  # zsh would read some of it in another way
        self.not_arithmetic: set[tuple[str, int]] = set()
        self.heredocs: dict[str, Word] = {}
        self.reread = 0  # characters that attempts at salvage have read in vain


def _means_more_to_zsh(word: str) -> bool:
    """Whether it is `=program`, or has a brace that may close a group."""
    return (word[0] == "=" and word[1:2].isalpha()) or word.count("}") > word.count("{")


def _unescaped(character: str, quoted: bool) -> str:
    """What a backslash and this character stand for. In double quotes most keep the backslash."""
    keeps_backslash = not character or (quoted and character not in '$`"\\')
    return "\\" + character if keeps_backslash else character


class WordReader:
    """A cursor over the text. Every method starts at `position` and leaves it just past what it read."""

    zsh = False
    expanding = EXPANDING

    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.position = 0
        self.depth = depth
        self.notes = Notes()

    def substitution_body(self) -> Body:
        """The commands up to and including the closing parenthesis."""
        raise NotImplementedError

    def braced_commands(self) -> Body:
        """The commands up to and including the closing brace."""
        raise NotImplementedError

    def backticks_body(self, text: str) -> Body:
        raise NotImplementedError

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitError(f"it nests more than {MAX_DEPTH} levels deep")

    def run_until(self, stops: frozenset[str]) -> str:
        text, start = self.text, self.position
        end, length = start, len(text)
        while end < length and text[end] not in stops:
            end += 1
        self.position = end
        return text[start:end]

    def word(self) -> Word | None:
        """The word that starts here, or None at an operator or the end."""
        text, start = self.text, self.position
        parts: list[Part] = []
        while True:
            plain = self.run_until(WORD_STOPS)
            if plain:
                parts.append(Text(plain, False))
            character = text[self.position : self.position + 1]
            if character in QUOTES_AND_EXPANSIONS:
                self.quote_or_expansion(parts, False)
            elif character in ("(", "<", ">"):
                from harness.guard.shell.brackets import extend_word

                if not extend_word(self, parts, start, plain):
                    break
            else:
                break
        if not parts:
            return None
        source = text[start : self.position]
        if (plain[-1:] == "}" or source[0] == "=") and _means_more_to_zsh(source):
            self.notes.differs = True
        return Word(parts, self.literal(parts, source))

    def literal(self, parts: list[Part], source: str) -> str | None:
        """The value of a word that needs no expansion; else None. `source` is the word as it was written."""
        if source in ("[", "=", "{}"):
            return source
        values = []
        for part in parts:
            if not isinstance(part, Text):
                return None
            if not part.quoted and (part.value == "=" or not self.expanding.isdisjoint(part.value)):
                return None
            values.append(part.value)
        return None if self.zsh and source[0] == "=" and _means_more_to_zsh(source) else "".join(values)

    def empty_parentheses(self) -> bool:
        return self.text[self.position + 1 : self.position + 9].lstrip(" \t").startswith(")")

    def number_range(self, start: int) -> str:
        """Zsh's `<1-9>`, if one starts there. Bash would fail to open the file `1-9`, and so run nothing."""
        inside, closed, _ = self.text[start + 1 : start + 42].partition(">")
        return f"<{inside}>" if closed and inside.strip("0123456789") == "-" else ""

    def quote_or_expansion(self, parts: list[Part], quoted: bool) -> None:
        """Read what starts with a backslash, a quote, a dollar or a backtick."""
        text, start = self.text, self.position
        character, following = text[start], text[start + 1 : start + 2]
        self.position += 1
        if character == "\\":
            self.position += len(following)
            if following != "\n":
                parts.append(Text(_unescaped(following, quoted), True))
        elif character == "'":
            end = text.find("'", start + 1)
            if end < 0:
                raise ShellSyntaxError("unclosed '")
            parts.append(Text(text[start + 1 : end], True))
            self.position = end + 1
        elif character == '"':
            parts.extend(self.parts_until('"', True) or [Text("", True)])
            self.position += 1
        elif character == "`":
            from harness.guard.shell.dollars import read_backticks

            parts.append(read_backticks(self, quoted))
        elif quoted or following != '"':  # $"…" is a plain double-quoted string
            from harness.guard.shell.dollars import read_dollar

            parts.append(read_dollar(self, following, quoted))

    def parts_until(self, closers: str, quoted: bool) -> list[Part]:
        """Text and expansions up to, but not including, one of `closers`."""
        stops = frozenset(closers + ("\\$`" if closers == '"' else '\\$`"' if quoted else "\\$`\"'"))
        parts: list[Part] = []
        while True:
            plain = self.run_until(stops)
            if plain:
                parts.append(Text(plain, quoted))
            character = self.text[self.position : self.position + 1]
            if not character:
                raise ShellSyntaxError(f"missing {closers[-1]}")
            if character in closers:
                return parts
            self.quote_or_expansion(parts, quoted)

    def name(self) -> str:
        text, start = self.text, self.position
        end = start
        while text[end : end + 1] in NAME_CHARACTERS:
            end += 1
        self.position = end
        return text[start:end]
