"""Words to arguments: braces, tilde, parameters, substitutions, splitting and globs, in the shell's order."""

from __future__ import annotations

from harness import LimitError
from harness.base import disk, patterns
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.planned_disk import Planned
from harness.guard.effects.programs import handler_for
from harness.guard.effects.scope import DIALECT
from harness.guard.effects.values import Captured, Stream, joined, one_word_a_line, spaced, stream
from harness.guard.shell import EITHER
from harness.guard.shell.nodes import Expansion, Parameter, Substitution, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List, Tuple

    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.shell.nodes import Arithmetic, Part, Parts, Word

    Field = List[Tuple[str, bool]]  # pieces of one argument, and whether each was quoted

MAX_EXPANDED = 1 << 26
WORD_COST = 64  # what a word takes in memory, besides its text
WILDCARDS = frozenset("*?[(<")
EXTENDED_WILDCARDS = WILDCARDS | frozenset("^#~")


def command_arguments(shell: Interpreter, words: list[Word]) -> list[str]:
    """A command's arguments. The wildcards of a program that we know nothing about are not worth a look at the disk."""
    name = words[0].literal
    is_known = not name or "/" in name or handler_for(name) or shell.scope.get(("function", name))
    return arguments(shell, words, globs=bool(is_known) and name not in ("[[", "noglob"))


def arguments(shell: Interpreter, words: list[Word], globs: bool = True) -> list[str]:
    result: list[str] = []
    for word in words:
        if word.literal is not None:
            result.append(word.literal)
            continue
        wildcards = EXTENDED_WILDCARDS if shell.scope.has_option("extendedglob") else WILDCARDS
        for parts in _variants(shell, word.parts):
            for field in _fields(shell, parts):
                if globs and not wildcards.isdisjoint(unquoted_text(field)):
                    from harness.guard.effects.globs import expand_field

                    result += expand_field(shell, field)
                else:
                    result.append(joined([text for text, _ in field], by_line=True))
    return result


def unquoted_text(field: Field) -> str:
    return "".join([piece for piece, quoted in field if not quoted])


def _variants(shell: Interpreter, parts: Parts) -> list[Parts]:
    """The words that braces, and zsh's `${^array}`, make of one."""
    unquoted = "".join([part.value for part in parts if isinstance(part, Text) and not part.quoted])
    variants = _zsh_variants(shell, parts, unquoted)
    if "{" not in unquoted:
        return variants
    from harness.guard.effects.braces import expand_braces

    return [expanded for variant in variants for expanded in expand_braces(variant)]


def _zsh_variants(shell: Interpreter, parts: Parts, unquoted: str) -> list[Parts]:
    has_variable_range = "{" in unquoted and ".." in unquoted and len(parts) > 1 and shell.is_zsh()
    if has_variable_range or unquoted[:1] == "=" or any(isinstance(part, Expansion) for part in parts):
        from harness.guard.effects.zsh.words import distributed

        return distributed(shell, parts, has_variable_range)
    return [parts]


def text(shell: Interpreter, parts: Parts) -> str:
    """One value, with no splitting and no globs: an assignment or a heredoc."""
    values = [spaced(values_of(shell, part)) for part in _with_tilde(shell, parts)]
    return joined([value for value in values if value], by_line=not any("\n" in value for value in values))


def pattern(shell: Interpreter, parts: Parts) -> str:
    return as_pattern([(spaced(values_of(shell, part)), getattr(part, "quoted", True)) for part in parts])


def as_pattern(field: Field) -> str:
    return "".join([patterns.escape(piece) if quoted else piece for piece, quoted in field])


def _fields(shell: Interpreter, parts: Parts) -> list[Field]:
    """The arguments that a word is split into, before their wildcards are matched."""
    fields: list[Field] = [[]]
    for part in _with_tilde(shell, parts):
        if not isinstance(part, Text):
            _add_values(shell, part, fields)
        elif part.value or part.quoted:
            fields[-1].append((part.value, part.quoted))
    return [[(piece, quoted) for piece, quoted in field if piece] or field[:1] for field in fields if field]


def _add_values(shell: Interpreter, part: Part, fields: list[Field]) -> None:
    """Add what a part stands for. Its start joins the last of the fields."""
    for index, value in enumerate(values_of(shell, part)):
        if index:
            fields.append([])
        if getattr(part, "quoted", True):
            fields[-1].append((value, True))
        elif isinstance(part, Expansion) and part.zsh:  # zsh does not split it, and takes it as a pattern only if asked
            is_pattern = "~" in part.flags or shell.scope.has_option("globsubst")
            if value:
                fields[-1].append((value, isinstance(value, Stream) or not is_pattern))
        else:
            first, *others = _split_fields(shell, part, value)
            fields[-1] += first
            fields += others


def _split_fields(shell: Interpreter, part: Part, value: str) -> list[Field]:
    """The fields that a value makes outside quotes."""
    if isinstance(value, Stream):
        return [[(one_word_a_line(value), True)]]
    pieces = split(shell, value)
    if len(pieces) > 1 and not isinstance(part, Substitution):
        shell.is_zsh()  # which would not split it
    return [[(piece, False)] if piece else [] for piece in pieces]


def split(shell: Interpreter, value: str) -> list[str]:
    separators = shell.scope.text("IFS") or " \t\n"
    for separator in separators[1:]:
        value = value.replace(separator, separators[0])
    return value.split(separators[0])


def _with_tilde(shell: Interpreter, parts: Parts) -> Parts:
    """The parts, with a folder in place of a `~` at their start or after `name=`."""
    first = parts[0] if parts else None
    if not isinstance(first, Text) or first.quoted or "~" not in first.value:
        return parts
    from harness.guard.effects.tilde import with_folder

    return with_folder(shell, first.value, parts)


def values_of(shell: Interpreter, part: Part) -> list[str]:
    """What a part stands for. Only `$@` and arrays give more or less than one value."""
    if isinstance(part, Text):
        return [part.value]
    if isinstance(part, Substitution):
        return [_substituted(shell, part)]
    if isinstance(part, Expansion):
        from harness.guard.effects.zsh.parameters import expand

        return counted(shell, expand(shell, part).items)
    if isinstance(part, Parameter):
        values = _variable(shell, part.name, part.index)
        if part.operator:
            from harness.guard.effects.parameters import apply_operator

            values = apply_operator(shell, part, values)
        return counted(shell, values) if values is not None else [shell.unknown_variable(part.name)]
    _walk_arithmetic(shell, part)
    return [UNKNOWN]


def _substituted(shell: Interpreter, substitution: Substitution) -> str:
    """The output of `$(…)`, or the path of a file that holds that of `<(…)`."""
    _, output = shell.captured(lambda: shell.subshell(lambda: shell.body(substitution.body)))
    if substitution.opener != "$(":
        path = f"/dev/fd/{len(shell.files.planned) + 63}"
        shell.files.put(path, Planned(disk.FILE, output))
        return path
    if not isinstance(output, Stream):
        return output.rstrip("\n")
    return stream(output.sources, output.load, output, Captured) if output.load else output


def _walk_arithmetic(shell: Interpreter, arithmetic: Arithmetic) -> None:
    """Walk the commands in it, and forget the variables that it may set. It is not worked out."""
    for part in arithmetic.parts:
        values_of(shell, part)
        if isinstance(part, Text) and any(operator in part.value for operator in ("=", "++", "--")):
            names = "".join([character if character.isalnum() or character == "_" else " " for character in part.value])
            for name in names.split():
                shell.scope[name] = UNKNOWN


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
    """The values of `${name[index]}`; None if nothing is known."""
    if name in ("@", "*", "#"):
        return _elements(stored(shell, "@"), name)
    if name.isdecimal() and name != "0":
        return _elements(stored(shell, "@"), str(int(name) - 1))
    value = stored(shell, name)
    if index.isdecimal() or (isinstance(value, list) and not index):
        shell.is_zsh()  # which counts from 1, and takes a bare array as all of it
    return _elements(value, index)


def _elements(value: str | list[str] | None, index: str) -> list[str] | None:
    """What `index` picks from an array: a number, `@`, `*`, or `#` for its length."""
    if not isinstance(value, list):
        return None if value is None else [value]
    if index == "#":
        return [UNKNOWN if UNKNOWN in value else str(len(value))]
    if index == "@":
        return value
    if index == "*":
        return [spaced(value)]
    return value[int(index or 0) :][:1] or [UNKNOWN if UNKNOWN in value else ""]
