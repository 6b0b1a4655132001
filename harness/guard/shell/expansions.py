"""The richer forms of `${…}`, and zsh's forms without braces. Loaded only when one is met."""

from __future__ import annotations

from harness.guard.shell import NAME_CHARACTERS, OPERATORS, ShellSyntaxError
from harness.guard.shell.dollars import read_name
from harness.guard.shell.nodes import Expansion, Substitution, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shell.nodes import Part
    from harness.guard.shell.words import WordReader

ALL_OPERATORS = ("::=", ":#", ":|", ":*", ":/", *OPERATORS, ":")
PATTERN_OPERATORS = ("#", "##", "%", "%%", "/", "//", ":#", ":/")
FLAGS_WITH_ARGUMENT = "sjlrZIg_"
DELIMITERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
MODIFIERS = frozenset("aAcehlPqQrtu")
LENGTH = "length"  # the flag that `${#x}` gets, since `(#)` is another


def read_braced(reader: WordReader, quoted: bool) -> Part:
    """From just past `${`."""
    reader.descend()
    if _next(reader) in (" ", "\t", "\n", "|"):  # bash 5.3 and zsh 5.10 run commands in `${ …; }`
        reader.position += 1
        part: Part = Substitution("$(", reader.braced_commands(), quoted)
    else:
        part = _expansion(reader, quoted)
    reader.depth -= 1
    return part


def _expansion(reader: WordReader, quoted: bool) -> Expansion:
    expansion = Expansion(reader.zsh, quoted)
    if _next(reader) == "(":
        _read_flags(reader, expansion)
    _read_signs(reader, expansion, braced=True)
    if _next(reader) == '"' or reader.text.startswith(("${", "$("), reader.position):
        reader.quote_or_expansion(expansion.nested, quoted)
    else:
        expansion.name = read_name(reader)
    # Bash refuses these, so whoever wrote them meant zsh.
    expansion.zsh |= bool(expansion.nested or expansion.flags.keys() - {LENGTH})
    while _next(reader) == "[":
        expansion.subscripts.append(read_brackets(reader))
    _read_operator(reader, expansion)
    return expansion


def _read_operator(reader: WordReader, expansion: Expansion) -> None:
    """Read the operator and its argument, through the closing brace."""
    operator = next((sign for sign in ALL_OPERATORS if reader.text.startswith(sign, reader.position)), "")
    reader.position += len(operator)
    expansion.argument = reader.parts_until("}", expansion.quoted and operator not in PATTERN_OPERATORS)
    expansion.operator = operator or ("other" if expansion.argument else "")
    reader.position += 1


def read_bare(reader: WordReader, quoted: bool) -> Part:
    """Zsh's `$name`, with what may stand around it: `$=name`, `$name[1]`, `$name:h`. From just past the dollar."""
    expansion, start = Expansion(True, quoted), reader.position
    _read_signs(reader, expansion, braced=False)
    expansion.name = read_name(reader)
    if not expansion.name:
        reader.position = start
        return Text("$", True)
    if _next(reader) == "[" and "]" in _ahead(reader).partition("\n")[0]:
        expansion.subscripts.append(read_brackets(reader))
    start = reader.position
    while _next(reader) == ":" and (length := _modifier_length(_ahead(reader)[1:])):
        reader.position += length + 1
    if reader.position > start:
        expansion.operator, expansion.argument = ":", [Text(reader.text[start + 1 : reader.position], True)]
    return expansion


def read_brackets(reader: WordReader) -> list[Part]:
    """What stands between the `[` here and its `]`."""
    reader.descend()
    reader.position += 1
    parts = reader.parts_until("[]", False)
    while _next(reader) == "[":
        parts += [Text("[", False), *read_brackets(reader), Text("]", False), *reader.parts_until("[]", False)]
    reader.position += 1
    reader.depth -= 1
    return parts


def _modifier_length(ahead: str) -> int:
    """The length of the modifier that `ahead` starts with, such as `h` or `gs/a/b/`; else 0."""
    if ahead[:1] in MODIFIERS:
        return 1
    head = 2 if ahead.startswith("gs") else 1
    delimiter = ahead[head : head + 1]
    if not ahead.startswith(("s", "gs")) or delimiter not in tuple("/,_#%@+:"):
        return 0
    end = next((index for index, character in enumerate(ahead) if character in " \t\n;&|<>()\"'$`"), len(ahead))
    pieces = ahead[head + 1 : end].split(delimiter, 2)
    return 0 if len(pieces) < 2 else end - len("".join(pieces[2:]))


def _next(reader: WordReader) -> str:
    return reader.text[reader.position : reader.position + 1]


def _ahead(reader: WordReader) -> str:
    return reader.text[reader.position : reader.position + 200]


def _read_signs(reader: WordReader, expansion: Expansion, braced: bool) -> None:
    """The `=`, `~`, `^`, `+` and `#` before a name. A doubled sign turns its option off."""
    while (sign := _next(reader)) in ("=", "~", "^", "+"):
        reader.position += 1
        if expansion.flags.pop(sign, None) is None:
            expansion.flags[sign] = ""
    following = reader.text[reader.position + 1 : reader.position + 2]
    if _next(reader) == "#" and (following in NAME_CHARACTERS or (braced and following in tuple('$"@*'))):
        reader.position += 1
        expansion.flags[LENGTH] = ""


def _read_flags(reader: WordReader, expansion: Expansion) -> None:
    text = reader.text
    reader.position += 1
    while (flag := _next(reader)) != ")":
        if flag in ("", "}"):
            raise ShellSyntaxError("unclosed flags")
        reader.position += 1
        expansion.flags[flag] = ""
        opener = _next(reader)
        while flag in FLAGS_WITH_ARGUMENT and opener and _next(reader) == opener:
            end = text.find(DELIMITERS.get(opener, opener), reader.position + 1)
            if end < 0:
                raise ShellSyntaxError("unclosed flags")
            expansion.flags[flag], reader.position = text[reader.position + 1 : end], end + 1
    reader.position += 1
