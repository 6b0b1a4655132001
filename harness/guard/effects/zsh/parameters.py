"""A parameter by zsh's rules, in the order of its manual; and the forms of bash that share their shape."""

from __future__ import annotations

from harness.guard.effects import expansion
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.parameters import apply_operator
from harness.guard.effects.values import Stream, changed, loaded, possibilities, spaced
from harness.guard.effects.zsh.flags import MODELLED_FLAGS, as_one_text, split_value, with_flags
from harness.guard.effects.zsh.modifiers import modified
from harness.guard.effects.zsh.patterns import Pattern, escaped
from harness.guard.effects.zsh.subscripts import Value, by_key, sliced, subscripted
from harness.guard.shell import OPERATORS
from harness.guard.shell.expansions import LENGTH, MODIFIERS
from harness.guard.shell.nodes import Expansion, Parameter, Substitution, Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.shell.nodes import Parts


def expand(shell: Interpreter, node: Expansion) -> Value:
    """What the parameter stands for. Whatever is not modelled gives an unknown value, but its commands are walked."""
    value = _subject(shell, node)
    is_unknown = value is None
    value = _selected(shell, node, value or Value([shell.unknown_variable(node.name)]))
    if node.operator == ":" and not _has_modifiers(node):
        value = _in_quotes(_slice(shell, node, value), node)
    else:
        value = _operated(shell, node, _in_quotes(value, node), is_unknown)
    if "e" in node.flags:  # the value is expanded again, commands and all
        shell.text("".join([f": <<{UNKNOWN}\n{loaded(item)}\n{UNKNOWN}\n" for item in value.items]))
    if LENGTH in node.flags or "+" in node.flags:  # these show nothing of the value
        return Value([UNKNOWN])
    if not MODELLED_FLAGS.issuperset(node.flags):
        return value.unknown()
    return with_flags(shell, node, value) if node.zsh else value


def _selected(shell: Interpreter, node: Expansion, value: Value) -> Value:
    """The value after the parameter's subscripts."""
    subscripts = ["-1" if _is_own_length(node, parts) else _subscript_text(shell, parts) for parts in node.subscripts]
    keys = shell.scope.get(("keys", node.name))
    if isinstance(keys, list) and value.is_array:
        value = by_key(value, keys, subscripts.pop(0) if subscripts else "*", node.flags)
    for subscript in subscripts:
        value = subscripted(shell, value, subscript, _first_index(shell, node))
    return value


def _in_quotes(value: Value, node: Expansion) -> Value:
    """The value, joined into one text if it is an array in double quotes."""
    return (
        as_one_text(value, node)
        if value.is_array and node.quoted and not (value.spread or "@" in node.flags)
        else value
    )


def _first_index(shell: Interpreter, node: Expansion) -> int:
    counts_from_one = node.zsh and not shell.scope.has_option("ksharrays") and not node.name.startswith("BASH_")
    return 1 if counts_from_one else 0


def _is_own_length(node: Expansion, subscript: Parts) -> bool:
    """Whether this is zsh's `$array[$#array]`, the last element."""
    only = subscript[0] if len(subscript) == 1 else None
    return node.zsh and isinstance(only, Expansion) and LENGTH in only.flags and only.name == node.name


def _subscript_text(shell: Interpreter, parts: Parts) -> str:
    """The text of a subscript. In a loop that is walked only once, one with a variable is unknown."""
    text = expansion.text(shell, parts)
    return UNKNOWN if shell.open_ended_loops and not all(isinstance(part, Text) for part in parts) else text


def _subject(shell: Interpreter, node: Expansion) -> Value | None:
    """The value that the parameter starts from; None for a variable that nothing is known about."""
    value = _nested(shell, node.nested) if node.nested else _variable(shell, node.name, node.zsh)
    if value is None:
        return None
    if "P" in node.flags:
        return _named_by(shell, value)
    is_bare = not (node.subscripts or node.nested or node.name in ("@", "*"))
    if value.is_array and is_bare and not _first_index(shell, node):
        return Value(value.items[:1] or [""])
    return value


def _named_by(shell: Interpreter, value: Value) -> Value:
    """The variable whose name `value` holds."""
    name = spaced(value.items)
    if UNKNOWN in name:
        return value.unknown()
    return _variable(shell, name, True) or Value([shell.unknown_variable(name)])


def _variable(shell: Interpreter, name: str, zsh: bool) -> Value | None:
    if not name:  # as in ${:-text}
        return Value([""])
    if name.isdecimal() or name == "#":
        return Value(expansion.values_of(shell, Parameter(name, True)))
    is_arguments = name in ("@", "*") or (zsh and name == "argv")
    found = expansion.stored(shell, "@" if is_arguments else name)
    if isinstance(found, list):
        return Value(found, True, spread=name == "@")
    return None if found is None else Value([found])


def _nested(shell: Interpreter, parts: Parts) -> Value:
    only = parts[0] if len(parts) == 1 else None
    if isinstance(only, Expansion):
        inner = expand(shell, only)
        return Value(inner.items, inner.is_array)
    value = Value([expansion.text(shell, parts)])
    return split_value(shell, value, None) if isinstance(only, Substitution) and not only.quoted else value


def _operated(shell: Interpreter, node: Expansion, value: Value, is_unknown: bool) -> Value:
    operator = node.operator
    if not operator:
        return value
    if operator not in OPERATORS:
        return _zsh_operated(shell, node, value)
    if _default_is_words(node) and not is_unknown and not any(value.items):
        return Value(expansion.arguments(shell, [Word(node.argument)]), True)
    parameter = Parameter(node.name, node.quoted, "@" if value.spread else "", operator, node.argument)
    items = apply_operator(shell, parameter, None if is_unknown else value.items)
    return Value(items, value.is_array, value.spread)


def _default_is_words(node: Expansion) -> bool:
    """Whether this is zsh's unquoted `${name:-default}`, whose default is expanded as an argument is."""
    return node.operator in (":-", "-") and node.zsh and not node.quoted


def _zsh_operated(shell: Interpreter, node: Expansion, value: Value) -> Value:
    """The value after an operator that bash lacks."""
    operator = node.operator
    if operator == ":#":
        return _filtered(shell, node, value)
    argument = _subscript_text(shell, node.argument)
    if operator == ":":
        return Value([modified(shell, item, argument) for item in value.items], value.is_array, value.spread)
    if operator in (":|", ":*"):
        return _compared(value, _variable(shell, argument, True), keeps_common=operator == ":*")
    if operator == "::=":
        shell.scope[node.name] = argument
        return Value([argument])
    return value.unknown()


def _compared(value: Value, other: Value | None, keeps_common: bool) -> Value:
    """The elements that the other array also has, or else lacks. Where that is not known, all of them."""
    if not other or not (value.has_known_length() and other.has_known_length()):
        return value
    common = set(other.items)
    return Value([item for item in value.items if (item in common) == keeps_common], True, value.spread)


def _has_modifiers(node: Expansion) -> bool:
    """Whether a colon starts modifiers: in zsh, or where bash could not take them as a slice."""
    text = "".join([part.value if isinstance(part, Text) else UNKNOWN for part in node.argument])
    return text[:1].isalpha() and (node.zsh or text.count(":") > 1 or text.startswith(("s/", "gs/")))


def _slice(shell: Interpreter, node: Expansion, value: Value) -> Value:
    """A slice of the value. Bash takes the letters of `${file:t:r}` as variables, and so as 0 where none is set."""
    ends = _subscript_text(shell, node.argument).split(":")
    if node.name in ("@", "*"):  # these count from $0
        value = Value([shell.scope.text("0"), *value.items], True, value.spread)
    ends = ["0" if end in MODIFIERS and shell.scope.get(end) is None else end for end in ends]
    return sliced(shell, value, ends)


def _filtered(shell: Interpreter, node: Expansion, value: Value) -> Value:
    """`${array:#pattern}` drops the elements that match; with the flag M, the others."""
    field = [(expansion.text(shell, [part]), not isinstance(part, Text) or part.quoted) for part in node.argument]
    source = escaped(field)
    if UNKNOWN in source:
        return value
    pattern = Pattern(source, shell.scope.has_option("extendedglob"))

    def stays(item: str) -> bool:
        return UNKNOWN in item or pattern.matches(item) == ("M" in node.flags)

    def kept_lines(item: Stream) -> Stream:
        return changed(item, lambda: "\n".join(filter(stays, possibilities(item))))

    items = [kept_lines(item) if isinstance(item, Stream) and item.load else item for item in value.items]
    kept = list(filter(stays, items))
    return Value(kept, True, value.spread) if value.is_array else Value(kept or [""])
