"""What zsh does to a whole word before braces: `=program`, `${^array}`, and variables in `{1..$n}`."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.expansion import counted, values_of
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.scope import DIALECT
from harness.guard.effects.values import spaced
from harness.guard.shell import ZSH
from harness.guard.shell.nodes import Expansion, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.shell.nodes import Part, Parts


def distributed(shell: Interpreter, parts: Parts, has_range: bool) -> list[Parts]:
    """A word for each element of the arrays in `parts` that take the rest of the word around every element."""
    variants: list[list[Part]] = [[]]
    for part in _with_program(shell, parts):
        choices = _choices(shell, part, has_range) if isinstance(part, Expansion) else [part]
        if len(choices) == 1:
            for variant in variants:
                variant += choices
        else:
            for variant in variants:
                counted(shell, [""] * (len(variant) + 1) * len(choices))
            variants = [[*variant, choice] for variant in variants for choice in choices]
    return list(variants)


def _choices(shell: Interpreter, part: Expansion, has_range: bool) -> list[Part]:
    """What takes a parameter's place in each of the words."""
    if "^" in part.flags or shell.scope.has_option("rcexpandparam"):
        return [Text(value, "~" not in part.flags or UNKNOWN in value) for value in values_of(shell, part)]
    if has_range:
        value = spaced(values_of(shell, part))
        return [Text(value, not value.isdecimal())]
    return [part]


def _with_program(shell: Interpreter, parts: Parts) -> Parts:
    """The parts, with the path of that program in place of `=name`."""
    first = parts[0]
    if len(parts) > 1 or not isinstance(first, Text) or not first.value[1:2].isalpha():
        return parts
    if first.value[0] != "=" or shell.scope.get(DIALECT) != ZSH:
        return parts
    paths = [disk.join(folder, first.value[1:]) for folder in shell.workspace.env.get("PATH", "").split(":") if folder]
    return [Text(next((path for path in paths if disk.kind(path)), "/usr/bin/" + first.value[1:]), True)]
