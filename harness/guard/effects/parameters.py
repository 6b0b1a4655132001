"""The operators of `${name…}`."""

from __future__ import annotations

from harness.base.patterns import escape, matches
from harness.guard.effects import expansion
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.values import Captured, each_line, joined, loaded, sources_of, stream
from harness.guard.shell.nodes import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.shell.nodes import Parameter, Parts

MAX_TRIMMED = 4096  # matching is quadratic, and no path is longer


def apply_operator(shell: Interpreter, parameter: Parameter, values: list[str] | None) -> list[str]:
    """The values after the parameter's operator. `values` is None for a variable that nothing is known about."""
    action = parameter.operator.lstrip(":")
    if action in ("-", "="):
        return _or_default(shell, parameter, values)
    if action == "+":
        return _alternative(shell, parameter, values)
    if action == "?" and values is not None:
        return values
    if action[:1] == "/":
        return [_replace(shell, parameter, value) for value in values or [UNKNOWN]]
    return _trimmed(shell, parameter, values)


def _is_set(parameter: Parameter, values: list[str]) -> bool:
    """Whether a known variable counts as set. With a colon in the operator, an empty one does not."""
    return any(values) or not parameter.operator.startswith(":")


def _needs_default(parameter: Parameter, values: list[str]) -> bool:
    if parameter.operator.startswith(":") and any(
        isinstance(value, Captured) and not loaded(value) for value in values
    ):
        return True
    return values == [""] or not _is_set(parameter, values)


def _or_default(shell: Interpreter, parameter: Parameter, values: list[str] | None) -> list[str]:
    """The values of `${name:-default}` or `${name:=default}`."""
    if values is not None and not _needs_default(parameter, values):
        return values
    default = expansion.text(shell, parameter.argument)
    if values is None and not default:
        return [shell.unknown_variable(parameter.name)]
    if values is None:
        default = _or_secret(shell, parameter.name, default)
    if parameter.operator.endswith("="):
        shell.scope[parameter.name] = default
    return [default]  # an unknown variable is most likely unset: that is what the default is for


def _or_secret(shell: Interpreter, name: str, default: str) -> str:
    """The default, which counts as read from the variable too if that is named like a secret."""
    from harness.workspace.secrets import is_secret_name

    return (
        joined([stream(sources_of(shell.unknown_variable(name)), text=""), default])
        if is_secret_name(name)
        else default
    )


def _alternative(shell: Interpreter, parameter: Parameter, values: list[str] | None) -> list[str]:
    """The values of `${name:+alternative}`."""
    if values and parameter.index and _is_set(parameter, values):  # ${list[@]+"${list[@]}"}
        return values
    alternative = expansion.text(shell, parameter.argument)
    if values is None:
        return [UNKNOWN]
    return [alternative if _is_set(parameter, values) else ""]


def _trimmed(shell: Interpreter, parameter: Parameter, values: list[str] | None) -> list[str]:
    """The values of `${name#pattern}` or `${name%pattern}`."""
    operator, pattern = parameter.operator, expansion.pattern(shell, parameter.argument)
    if values is None or UNKNOWN in pattern or "(" in pattern or operator[0] not in "#%":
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
    """The value of `${name/old/new}`, where `old` is plain text."""
    old_parts, new_parts = _split_at_slash(parameter.argument)
    old, new = expansion.text(shell, old_parts), expansion.text(shell, new_parts)
    if old in ("#", "%"):  # at the start, or at the end
        return each_line(value, lambda line: new + line if old == "#" else line + new)
    if not old or UNKNOWN in old or escape(old) != old or old[0] in "#%" or "(" in old:
        return UNKNOWN
    count = -1 if parameter.operator == "//" else 1
    return each_line(value, lambda line: line.replace(old, new, count) if len(line) <= MAX_TRIMMED else UNKNOWN)


def _split_at_slash(parts: Parts) -> tuple[Parts, Parts]:
    for index, part in enumerate(parts):
        if isinstance(part, Text) and not part.quoted and "/" in part.value:
            before, _, after = part.value.partition("/")
            return [*parts[:index], Text(before, False)], [Text(after, True), *parts[index + 1 :]]
    return parts, []
