"""What a dollar or a backtick starts: parameters, substitutions and arithmetic. Loaded only when one is met."""

from __future__ import annotations

from harness.guard.shell import OPERATORS, SPECIAL_PARAMETERS, ShellSyntaxError
from harness.guard.shell.nodes import Arithmetic, Parameter, Substitution, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shell.nodes import Part
    from harness.guard.shell.words import WordReader


def read_dollar(reader: WordReader, following: str, quoted: bool) -> Part:
    """Read from just past a dollar, where the character `following` stands."""
    if following == "(":
        arithmetic = read_arithmetic(reader)
        if arithmetic:
            return arithmetic
        reader.position += 1
        return Substitution("$(", reader.substitution_body(), quoted)
    if following == "{":
        reader.position += 1
        return _braced_parameter(reader, quoted)
    if following == "'" and not quoted:
        from harness.guard.shell.escapes import unescape

        reader.position += 1
        return Text(unescape(_escaped_until(reader, "'", "")).partition("\0")[0], True)
    if following == "[":  # the old spelling of $((…))
        from harness.guard.shell.expansions import read_brackets

        return Arithmetic(read_brackets(reader))
    if reader.zsh:
        from harness.guard.shell.expansions import read_bare

        return read_bare(reader, quoted)
    return _bare_parameter(reader, quoted)


def read_backticks(reader: WordReader, quoted: bool) -> Part:
    """Read from just past the opening backtick."""
    inner = _escaped_until(reader, "`", '`$\\"' if quoted else "`$\\")
    reader.descend()
    substitution = Substitution("$(", reader.backticks_body(inner), quoted)
    reader.depth -= 1
    return substitution


def _escaped_until(reader: WordReader, closer: str, unescaped: str) -> str:
    """The text up to an unescaped `closer`. Only the characters in `unescaped` lose their backslash."""
    stops = frozenset(closer + "\\")
    pieces = []
    while True:
        pieces.append(reader.run_until(stops))
        pair = reader.text[reader.position : reader.position + 2]
        if pair[:1] == closer:
            reader.position += 1
            return "".join(pieces)
        if len(pair) < 2:
            raise ShellSyntaxError(f"unclosed {closer}")
        pieces.append(pair[1] if pair[1] in unescaped else pair)
        reader.position += 2


def read_name(reader: WordReader, one_digit: bool = False) -> str:
    """Read a variable's name, a number, or a special parameter. To bash, a number outside braces has `one_digit`."""
    start = reader.position
    first = reader.text[start : start + 1]
    if first not in SPECIAL_PARAMETERS:
        return reader.name()
    reader.position += 1
    while first.isdigit() and not one_digit and reader.text.startswith(tuple("0123456789"), reader.position):
        reader.position += 1
    return reader.text[start : reader.position]


def _bare_parameter(reader: WordReader, quoted: bool) -> Part:
    name = read_name(reader, one_digit=True)
    ahead = reader.text[reader.position : reader.position + 2]
    if name in ("", "#"):  # zsh's $=x, $~x, $^x and $#x
        reader.notes.differs |= ahead[:1] in ("=", "~", "^") or ahead[:1].isalpha()
    elif ahead[:1] == "[" or (ahead[:1] == ":" and ahead[1:].isalpha()):  # its $x[1] and $x:h
        reader.notes.differs = True
    return Parameter(name, quoted) if name else Text("$", True)


def _braced_parameter(reader: WordReader, quoted: bool) -> Part:
    text, start = reader.text, reader.position
    name = read_name(reader)
    index = _plain_index(reader)
    operator = next((sign for sign in OPERATORS if text.startswith(sign, reader.position)), "")
    if reader.zsh or not name or not (operator or text.startswith("}", reader.position)):
        from harness.guard.shell.expansions import read_braced

        reader.position, reader.notes.differs = start, True
        return read_braced(reader, quoted)
    reader.descend()
    reader.position += len(operator)
    # A pattern stays a pattern inside double quotes, and single quotes work in it.
    argument = reader.parts_until("}", quoted and operator[:1] not in ("#", "%", "/"))
    reader.position += 1
    reader.depth -= 1
    return Parameter(name, quoted, index, operator, argument)


def _plain_index(reader: WordReader) -> str:
    """Read `[@]`, `[*]` or a small number in brackets, and give what was inside. Anything else is left unread."""
    if not reader.text.startswith("[", reader.position):
        return ""
    inside, bracket, _ = reader.text[reader.position + 1 : reader.position + 6].partition("]")
    if bracket and (inside in ("@", "*") or (inside.isascii() and inside.isdigit())):
        reader.position += len(inside) + 2
        return inside
    return ""


def read_arithmetic(reader: WordReader) -> Arithmetic | None:
    """`((…))`, or None with the cursor unmoved where the two parentheses open subshells."""
    text, start, depth = reader.text, reader.position, reader.depth
    if not text.startswith("((", start) or (text, start) in reader.notes.not_arithmetic:
        return None
    reader.descend()
    reader.position += 2
    parts: list[Part] = []
    open_groups = 0
    try:
        while True:
            parts += reader.parts_until("()", False)
            bracket = text[reader.position]
            open_groups += 1 if bracket == "(" else -1
            reader.position += 1
            if open_groups < 0:
                break
            parts.append(Text(bracket, False))
    except ShellSyntaxError:
        pass
    reader.depth = depth
    if open_groups < 0 and text.startswith(")", reader.position):
        reader.position += 1
        return Arithmetic(parts)
    reader.notes.not_arithmetic.add((text, start))
    reader.position = start
    return None
