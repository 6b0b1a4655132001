"""Words to arguments: braces, tilde, parameters, substitutions, splitting and globs, in the shell's order."""

from __future__ import annotations

from harness import LimitError
from harness.base import patterns
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.scope import DIALECT, OPTION
from harness.guard.effects.values import Stream, changed, joined, loaded, spaced
from harness.guard.shell import EITHER
from harness.guard.shell.nodes import Expansion, Parameter, Substitution, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List, Tuple

    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.shell.nodes import Part, Parts, Word

    Field = List[Tuple[str, bool]]  # pieces of one argument, and whether each was quoted

MAX_EXPANDED = 1 << 26
WORD_COST = 64  # what a word takes in memory, besides its text
WILDCARDS = frozenset("*?[(<")
EXTENDED_WILDCARDS = WILDCARDS | frozenset("^#~")


def arguments(shell: Interpreter, words: list[Word], globs: bool = True) -> list[str]:
    result: list[str] = []
    for word in words:
        if word.literal is not None:
            result.append(word.literal)
            continue
        wildcards = EXTENDED_WILDCARDS if shell.scope.get(OPTION + "extendedglob") else WILDCARDS
        for parts in _variants(shell, word.parts):
            for field in _fields(shell, parts):
                if globs and any(not quoted and not wildcards.isdisjoint(text) for text, quoted in field):
                    from harness.guard.effects.globs import expand_field

                    result += expand_field(shell, field)
                else:
                    result.append(joined([text for text, _ in field], by_line=True))
    return result


def _variants(shell: Interpreter, parts: Parts) -> list[Parts]:
    """The words that braces, and zsh's `${^array}`, make of one."""
    variants = [parts]
    unquoted = "".join([part.value for part in parts if isinstance(part, Text) and not part.quoted])
    has_variable_range = "{" in unquoted and ".." in unquoted and len(parts) > 1 and shell.is_zsh()
    if has_variable_range or unquoted[:1] == "=" or any(isinstance(part, Expansion) for part in parts):
        from harness.guard.effects.zsh.words import distributed

        variants = distributed(shell, parts, has_variable_range)
    if "{" in unquoted:
        from harness.guard.effects.braces import expand_braces

        variants = [expanded for variant in variants for expanded in expand_braces(variant)]
    return variants


def text(shell: Interpreter, parts: Parts) -> str:
    """One value, with no splitting and no globs: an assignment or a heredoc."""
    values = [spaced(values_of(shell, part)) for part in _with_tilde(shell, parts)]
    return joined([value for value in values if value], by_line=not any("\n" in value for value in values))


def pattern(shell: Interpreter, parts: Parts) -> str:
    return as_pattern([(spaced(values_of(shell, part)), getattr(part, "quoted", True)) for part in parts])


def as_pattern(field: Field) -> str:
    return "".join([patterns.escape(piece) if quoted else piece for piece, quoted in field])


def _fields(shell: Interpreter, parts: Parts) -> list[Field]:
    fields: list[Field] = [[]]
    for part in _with_tilde(shell, parts):
        if isinstance(part, Text):
            if part.value or part.quoted:
                fields[-1].append((part.value, part.quoted))
            continue
        for index, value in enumerate(values_of(shell, part)):
            if index:
                fields.append([])
            if getattr(part, "quoted", True):
                fields[-1].append((value, True))
            else:
                first, *others = _unquoted(shell, part, value)
                fields[-1] += first
                fields += others
    return [[piece for piece in field if piece[0]] or field[:1] for field in fields if field]


def _unquoted(shell: Interpreter, part: Part, value: str) -> list[Field]:
    """The fields that a value makes outside quotes. Zsh neither splits a parameter nor takes it as a pattern."""
    if isinstance(part, Expansion) and part.zsh:
        is_pattern = "~" in part.flags or shell.scope.get(OPTION + "globsubst")
        return [[(value, isinstance(value, Stream) or not is_pattern)] if value else []]
    if isinstance(value, Stream):
        return [[(one_word_a_line(value), True)]]
    pieces = split(shell, value)
    if len(pieces) > 1 and not isinstance(part, Substitution):
        shell.is_zsh()
    return [[(piece, False)] if piece else [] for piece in pieces]


def split(shell: Interpreter, value: str) -> list[str]:
    separators = shell.scope.text("IFS") or " \t\n"
    for separator in separators[1:]:
        value = value.replace(separator, separators[0])
    return value.split(separators[0])


def one_word_a_line(value: Stream) -> Stream:
    return changed(value, lambda: "\n".join(loaded(value).split()), value) if value.load else value


def _with_tilde(shell: Interpreter, parts: Parts) -> Parts:
    first = parts[0] if parts else None
    if not isinstance(first, Text) or first.quoted or "~" not in first.value:
        return parts
    before, _, after = first.value.partition("~")
    user, slash, rest = after.partition("/")
    if (before and not (before.endswith("=") and before[:-1].isidentifier())) or (not slash and len(parts) > 1):
        return parts
    if user in ("", "+", "-", shell.scope.text("USER")):
        folder = shell.site.cwd if user == "+" else shell.scope.text("OLDPWD" if user == "-" else "HOME") or UNKNOWN
    elif shell.scope.text(user).startswith("/") and shell.is_zsh():  # a named folder
        folder = shell.scope.text(user)
    else:
        import pwd

        try:
            folder = pwd.getpwnam(user).pw_dir
        except (KeyError, ValueError):
            return parts
    return [Text(before + folder, True), Text(slash + rest, False), *parts[1:]]


def values_of(shell: Interpreter, part: Part) -> list[str]:
    """What a part stands for. Only `$@` and arrays give more or less than one value."""
    if isinstance(part, Text):
        return [part.value]
    if isinstance(part, Substitution):
        return [shell.substitute(part)]
    if isinstance(part, Expansion):
        from harness.guard.effects.zsh.parameters import expand

        return counted(shell, expand(shell, part).items)
    if isinstance(part, Parameter):
        values = _variable(shell, part.name, part.index)
        if part.operator:
            from harness.guard.effects.parameters import apply_operator

            values = apply_operator(shell, part, values)
        return counted(shell, values) if values is not None else [shell.unknown_variable(part.name)]
    for inner in part.parts:  # arithmetic is not worked out, but it may run commands and set variables
        values_of(shell, inner)
        if isinstance(inner, Text) and ("=" in inner.value or "++" in inner.value or "--" in inner.value):
            for name in "".join([each if each.isalnum() or each == "_" else " " for each in inner.value]).split():
                shell.scope[name] = UNKNOWN
    return [UNKNOWN]


def counted(shell: Interpreter, values: list[str]) -> list[str]:
    """`values`, once their size is added to what the call's variables have stood for."""
    shell.expanded += sum(map(len, values)) + WORD_COST * len(values)
    if shell.expanded > MAX_EXPANDED:
        raise LimitError(f"its variables expand to more than {MAX_EXPANDED >> 20} MB")
    return values


def stored(shell: Interpreter, name: str) -> str | list[str] | None:
    """A variable's text or array; None if nothing is known."""
    if name == "PWD":
        return shell.site.cwd
    value = shell.scope.get(name)
    if name in shell.set_in_pipelines and shell.scope.get(DIALECT) == EITHER:
        shell.is_zsh()
        value = "" if value is None else value  # it was meant to be set there, so it has no value from outside
    elif name == "argv":
        shell.is_zsh()
    if isinstance(value, tuple):
        shell.alternatives = max(shell.alternatives, len(value))
        return value[min(shell.alternative, len(value) - 1)]
    return value if isinstance(value, (str, list)) else None


def _variable(shell: Interpreter, name: str, index: str) -> list[str] | None:
    if name in ("@", "*", "#") or (name.isdecimal() and name != "0"):
        name, index = "@", str(int(name) - 1) if name.isdecimal() else name
    value = stored(shell, name)
    if name != "@" and (index.isdecimal() or (isinstance(value, list) and not index)):
        shell.is_zsh()
    if not isinstance(value, list):
        return None if value is None else [value]
    if index == "#":
        return [UNKNOWN if UNKNOWN in value else str(len(value))]
    if index in ("@", "*"):
        return value if index == "@" else [spaced(value)]
    return value[int(index or 0) :][:1] or [UNKNOWN if UNKNOWN in value else ""]
