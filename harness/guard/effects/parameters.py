"""The operators of `${name…}`."""

from __future__ import annotations

from harness.base.patterns import escape, matches
from harness.guard.effects import expansion
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.values import Captured, each_line, loaded
from harness.guard.shell.nodes import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.shell.nodes import Parameter

MAX_TRIMMED = 4096  # matching is quadratic, and no path is longer


def apply_operator(shell: Interpreter, parameter: Parameter, values: list[str] | None) -> list[str]:
    """`values` is None for a variable that nothing is known about."""
    operator = parameter.operator
    action = operator.lstrip(":")
    is_set = values is not None and (any(values) or operator == action)
    if action in ("-", "="):
        is_empty = operator != action and any(isinstance(each, Captured) and not loaded(each) for each in values or ())
        if values is not None and is_set and values != [""] and not is_empty:
            return values
        default = expansion.text(shell, parameter.argument)
        if values is None and (not default or parameter.name.upper().endswith(("KEY", "TOKEN", "SECRET", "PASSWORD"))):
            return [shell.unknown_variable(parameter.name)]
        if action == "=":
            shell.scope[parameter.name] = default
        return [default]  # an unknown variable is most likely unset: that is what the default is for
    if action == "+":
        if values and is_set and parameter.index:  # ${list[@]+"${list[@]}"}
            return values
        alternative = expansion.text(shell, parameter.argument)
        return [UNKNOWN if values is None else alternative if is_set else ""]
    if action == "?" and values is not None:
        return values
    if action[:1] == "/":
        return [_replace(shell, parameter, value) for value in values or [UNKNOWN]]
    pattern = expansion.pattern(shell, parameter.argument)
    if values is None or UNKNOWN in pattern or "(" in pattern or action[:1] not in ("#", "%"):
        return [UNKNOWN]
    return [each_line(value, lambda line: _trim(line, operator, pattern)) for value in values]


def _trim(value: str, operator: str, pattern: str) -> str:
    if len(value) > MAX_TRIMMED:
        return UNKNOWN
    lengths = range(len(value) + 1)
    for length in reversed(lengths) if len(operator) == 2 else lengths:
        cut = length if operator[0] == "#" else len(value) - length
        removed, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if matches(pattern, removed):
            return kept
    return value


def _replace(shell: Interpreter, parameter: Parameter, value: str) -> str:
    """`${name/old/new}`, where `old` is plain text."""
    parts = list(parameter.argument)
    old_parts, new_parts = parts, []
    for index, part in enumerate(parts):
        if isinstance(part, Text) and not part.quoted and "/" in part.value:
            before, _, after = part.value.partition("/")
            old_parts, new_parts = [*parts[:index], Text(before, False)], [Text(after, True), *parts[index + 1 :]]
            break
    old, new = expansion.text(shell, old_parts), expansion.text(shell, new_parts)
    if old in ("#", "%"):  # at the start, or at the end
        return each_line(value, lambda line: new + line if old == "#" else line + new)
    if not old or UNKNOWN in old or escape(old) != old or old[0] in "#%" or "(" in old:
        return UNKNOWN
    count = -1 if parameter.operator == "//" else 1
    return each_line(value, lambda line: line.replace(old, new, count) if len(line) <= MAX_TRIMMED else UNKNOWN)
