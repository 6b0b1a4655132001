"""The flags of a zsh parameter that join, split, change and sort its value, as in `${(s:,:u)list}`."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects import expansion
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.values import Stream, changed, each_line, loaded, spaced
from harness.guard.effects.zsh.modifiers import quote
from harness.guard.effects.zsh.subscripts import Value
from harness.guard.shell.escapes import unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.shell.nodes import Expansion

MODELLED_FLAGS = frozenset("@=~^fFsj0pzuoOaULqMPkv")
CHANGES: dict[str, Callable[[str], str]] = {"U": str.upper, "L": str.lower, "q": quote}
SHELL_SYNTAX = frozenset("'\"\\$;|&(")


def with_flags(shell: Interpreter, node: Expansion, value: Value) -> Value:
    flags = node.flags
    separator = _separator(node)
    if value.is_array and _is_joined_first(node, value):
        value = as_one_text(value, node)
    if separator is not None:
        value = split_value(shell, value, separator, keeps_empty=node.quoted and "@" in flags)
    elif "z" in flags and not SHELL_SYNTAX.isdisjoint(spaced(value.items)):
        return value.unknown()
    elif _splits_into_words(shell, node):
        value = split_value(shell, value, None)
    items = _ordered(flags, _changed_items(shell, flags, value.items))
    return Value(items, value.is_array, value.spread or "@" in flags)


def _is_joined_first(node: Expansion, value: Value) -> bool:
    """Whether an array is made one text: by a flag, or in order to be split anew."""
    if "j" in node.flags or "F" in node.flags:
        return True
    return _separator(node) is not None and "@" not in node.flags and value.has_known_length()


def _splits_into_words(shell: Interpreter, node: Expansion) -> bool:
    return "=" in node.flags or "z" in node.flags or (not node.quoted and shell.scope.has_option("shwordsplit"))


def _changed_items(shell: Interpreter, flags: dict[str, str], items: list[str]) -> list[str]:
    """The items after the flags that change each of them."""
    for flag in CHANGES.keys() & flags.keys():
        items = [each_line(item, CHANGES[flag]) for item in items]
    if "~" in flags:
        home = shell.scope.text("HOME") or UNKNOWN
        items = [disk.from_home(item, home) for item in items]
    return items


def _ordered(flags: dict[str, str], items: list[str]) -> list[str]:
    """The items after the flags that sort them or drop repeats."""
    if "u" in flags and not any(UNKNOWN in item for item in items):
        items = list(dict.fromkeys(items))
    if ("o" in flags or "O" in flags) and "a" not in flags:
        items = sorted(items)
    return items[::-1] if "O" in flags else items


def _separator(node: Expansion) -> str | None:
    if "f" in node.flags or "0" in node.flags:  # a listing's NULs are followed as new lines
        return "\n"
    return _flag_argument(node, "s") if "s" in node.flags else None


def _flag_argument(node: Expansion, flag: str) -> str:
    argument = node.flags[flag]
    if "p" not in node.flags:
        return argument
    return UNKNOWN if argument.startswith("$") else unescape(argument).replace("\0", "\n")


def as_one_text(value: Value, node: Expansion) -> Value:
    between = _flag_argument(node, "j") if "j" in node.flags else "\n" if "F" in node.flags else " "
    return Value([spaced(value.items, between)])


def split_value(shell: Interpreter, value: Value, separator: str | None, keeps_empty: bool = False) -> Value:
    """The value split at `separator`, at each character if that is empty, or with None into words."""
    if separator == UNKNOWN:
        return value.unknown()

    def pieces(text: str) -> list[str]:
        found = expansion.split(shell, text) if separator is None else text.split(separator) if separator else text
        return [piece for piece in found if piece or keeps_empty]

    def by_line(item: Stream) -> Stream:
        return changed(item, lambda: "\n".join(pieces(loaded(item).rstrip("\n")))) if item.load else item

    items = [piece for item in value.items for piece in ([by_line(item)] if isinstance(item, Stream) else pieces(item))]
    result = Value(items, True, spread=True)
    is_one_text = len(items) == 1 and result.has_known_length() and not keeps_empty
    return Value(items) if is_one_text else result
