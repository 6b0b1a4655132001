"""The lower half of the parser: one word, with its quotes and expansions."""

from __future__ import annotations

import sys

from harness import LimitError
from harness.guard.shell.nodes import Arithmetic, Parameter, Substitution, Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shell.nodes import Body, Part

MAX_DEPTH = 128
# Reading a level, and later walking it, takes a few dozen frames. Python allows 1,000 in all unless told otherwise.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 48 * MAX_DEPTH))

SEPARATORS = frozenset(" \t\n;&|<>()")
WORD_STOPS = SEPARATORS | frozenset("\\'\"$`")
NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
SPECIAL_PARAMETERS = frozenset("0123456789@*#?$!-")
EXPANDING = frozenset("*?[{~(")
OPERATORS = (":-", ":=", ":+", ":?", "##", "%%", "//", "-", "=", "+", "?", "#", "%", "/")


class ShellSyntaxError(Exception):
    pass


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


class WordReader:
    """A cursor over the text. Every method starts at `position` and leaves it just past what it read."""

    zsh = False
    expanding = EXPANDING

    def __init__(self, text: str, depth: int, recovers: bool = False) -> None:
        """With `recovers`, what cannot be parsed inside backticks or a heredoc is salvaged."""
        self.text = text
        self.position = 0
        self.depth = depth
        self.recovers = recovers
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
        literal = True
        while True:
            plain = self.run_until(WORD_STOPS)
            if plain:
                parts.append(Text(plain, False))
                literal = literal and self.expanding.isdisjoint(plain) and plain != "="
            here = self.position
            character = text[here : here + 1]
            if text.startswith(("<(", ">("), here) or (character == "(" and text[start:here] == "="):
                if character == "(":  # zsh's =(…)
                    parts.pop()
                self.position = text.index("(", here) + 1
                parts.append(Substitution(">(" if character == ">" else "<(", self.substitution_body(), False))
            elif character in ("(", "<") and self.starts_pattern(plain):
                parts += self.pattern_group()
                literal = False
            elif not character or character in SEPARATORS:
                break
            else:
                self.quote_or_expansion(parts, False)
        if not parts:
            return None
        if (plain[-1:] == "}" or text[start] == "=") and _means_more_to_zsh(text[start:here]):
            self.notes.differs = True
            literal = literal and not (self.zsh and text[start] == "=")
        values = [part.value for part in parts if isinstance(part, Text)]
        if (literal and len(values) == len(parts)) or text[start : self.position] in ("[", "=", "{}"):
            return Word(parts, "".join(values))
        return Word(parts)

    def empty_parentheses(self) -> bool:
        return self.text[self.position + 1 : self.position + 9].lstrip(" \t").startswith(")")

    def number_range(self, start: int) -> str:
        """Zsh's `<1-9>`, if one starts there. Bash would fail to open the file `1-9`, and so run nothing."""
        inside, closed, _ = self.text[start + 1 : start + 42].partition(">")
        return f"<{inside}>" if closed and inside.strip("0123456789") == "-" else ""

    def starts_pattern(self, plain: str) -> bool:
        """Whether the `(` or `<` here belongs to the word, whose last unquoted text was `plain`."""
        if self.text[self.position] == "<":
            return bool(self.number_range(self.position))
        return bool(plain or self.zsh) and not plain.endswith("=") and not self.empty_parentheses()

    def pattern_group(self) -> list[Part]:
        """A range of numbers, or the parentheses of an extended glob, `!(a|b)`, or of a zsh qualifier, `*(N)`."""
        if self.text[self.position] == "<":
            numbers = self.number_range(self.position)
            self.position += len(numbers)
            return [Text(numbers, False)]
        parts: list[Part] = []
        open_groups = 0
        while True:
            parts += self.parts_until("()\n", False)
            character = self.text[self.position]
            if character == "\n":
                raise ShellSyntaxError("unclosed (")
            self.position += 1
            parts.append(Text(character, False))
            open_groups += 1 if character == "(" else -1
            if not open_groups:
                return parts

    def quote_or_expansion(self, parts: list[Part], quoted: bool) -> None:
        """Read what starts with a backslash, a quote, a dollar or a backtick."""
        text, start = self.text, self.position
        character, following = text[start], text[start + 1 : start + 2]
        self.position += 1
        if character == "\\":
            self.position += len(following)
            if following != "\n":
                keeps_slash = not following or (quoted and following not in '$`"\\')
                parts.append(Text("\\" + following if keeps_slash else following, True))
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
            inner = self.escaped_until("`", '`$\\"' if quoted else "`$\\")
            self.descend()
            parts.append(Substitution("$(", self.backticks_body(inner), quoted))
            self.depth -= 1
        elif quoted or following != '"':  # $"…" is a plain double-quoted string
            parts.append(self.dollar(following, quoted))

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

    def escaped_until(self, closer: str, unescaped: str) -> str:
        """The text up to an unescaped `closer`. Only the characters in `unescaped` lose their backslash."""
        stops = frozenset(closer + "\\")
        pieces = []
        while True:
            pieces.append(self.run_until(stops))
            pair = self.text[self.position : self.position + 2]
            if pair[:1] == closer:
                self.position += 1
                return "".join(pieces)
            if len(pair) < 2:
                raise ShellSyntaxError(f"unclosed {closer}")
            pieces.append(pair[1] if pair[1] in unescaped else pair)
            self.position += 2

    def dollar(self, following: str, quoted: bool) -> Part:
        if following == "(":
            arithmetic = self.arithmetic()
            if arithmetic:
                return arithmetic
            self.position += 1
            return Substitution("$(", self.substitution_body(), quoted)
        if following == "{":
            self.position += 1
            return self.braced_parameter(quoted)
        if following == "'" and not quoted:
            from harness.guard.shell.escapes import unescape

            self.position += 1
            return Text(unescape(self.escaped_until("'", "")).partition("\0")[0], True)
        if following == "[":  # the old spelling of $((…))
            from harness.guard.shell.expansions import read_brackets

            return Arithmetic(read_brackets(self))
        return self.bare_parameter(following, quoted)

    def bare_parameter(self, first: str, quoted: bool) -> Part:
        if first in SPECIAL_PARAMETERS:
            self.position += 1
        name = first if first in SPECIAL_PARAMETERS else self.name()
        ahead = self.text[self.position : self.position + 2]
        if name in ("", "#"):  # zsh's $=x, $~x, $^x and $#x
            self.notes.differs |= ahead[:1] in ("=", "~", "^") or ahead[:1].isalpha()
        elif ahead[:1] == "[" or (ahead[:1] == ":" and ahead[1:].isalpha()):  # its $x[1] and $x:h
            self.notes.differs = True
        return Parameter(name, quoted) if name else Text("$", True)

    def name(self) -> str:
        text, start = self.text, self.position
        end = start
        while text[end : end + 1] in NAME_CHARACTERS:
            end += 1
        self.position = end
        return text[start:end]

    def braced_parameter(self, quoted: bool) -> Part:
        text, start = self.text, self.position
        name = self.name()
        if not name and text[self.position : self.position + 1] in SPECIAL_PARAMETERS:
            name = text[self.position]
            self.position += 1
        index = ""
        if text.startswith("[", self.position):
            inside, bracket, _ = text[self.position + 1 : self.position + 6].partition("]")
            if bracket and (inside in ("@", "*") or (inside.isascii() and inside.isdigit())):
                index = inside
                self.position += len(inside) + 2
        operator = next((sign for sign in OPERATORS if text.startswith(sign, self.position)), "")
        if self.zsh or not name or not (operator or text.startswith("}", self.position)):
            from harness.guard.shell.expansions import read_braced

            self.position, self.notes.differs = start, True
            return read_braced(self, quoted)
        self.descend()
        self.position += len(operator)
        # A pattern stays a pattern inside double quotes, and single quotes work in it.
        argument = self.parts_until("}", quoted and operator[:1] not in ("#", "%", "/"))
        self.position += 1
        self.depth -= 1
        return Parameter(name, quoted, index, operator, argument)

    def arithmetic(self) -> Arithmetic | None:
        """`((…))`, or None with the cursor unmoved where the two parentheses open subshells."""
        start, depth = self.position, self.depth
        if not self.text.startswith("((", start) or (self.text, start) in self.notes.not_arithmetic:
            return None
        self.descend()
        self.position += 2
        parts: list[Part] = []
        open_groups = 0
        try:
            while True:
                parts += self.parts_until("()", False)
                bracket = self.text[self.position]
                open_groups += 1 if bracket == "(" else -1
                self.position += 1
                if open_groups < 0:
                    break
                parts.append(Text(bracket, False))
        except ShellSyntaxError:
            pass
        self.depth = depth
        if open_groups < 0 and self.text.startswith(")", self.position):
            self.position += 1
            return Arithmetic(parts)
        self.notes.not_arithmetic.add((self.text, start))
        self.position = start
        return None
