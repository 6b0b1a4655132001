"""Elements and ranges of arrays and texts: `$a[1]`, `$a[2,-1]`, `${a:1:2}`."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.values import Stream, loaded, sources_of, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from harness.guard.effects.interpreter import Interpreter

MAX_GLIMPSE = 12  # characters


class Value:
    """An array, or one text as the only item. A `spread` array stays one inside double quotes, as `"$@"` does."""

    def __init__(self, items: list[str], is_array: bool = False, spread: bool = False) -> None:
        self.items = items
        self.is_array = is_array
        self.spread = spread

    def unknown(self) -> Value:
        """Something made from this in a way that is not followed."""
        return Value([stream([source for item in self.items for source in sources_of(item)])])

    def is_unknown_text(self) -> bool:
        return not self.is_array and UNKNOWN in self.items[0]

    def length(self) -> int:
        """The number of an array's elements, or of a text's characters."""
        return len(self.items if self.is_array else self.items[0])

    def part(self, span: slice) -> Value:
        """Some of an array's elements, or of a text's characters."""
        return Value(self.items[span], True, self.spread) if self.is_array else Value([self.items[0][span]])

    def has_known_length(self) -> bool:
        """Whether the items can be counted: an unknown one may stand for any number of them."""
        return not any(isinstance(item, Stream) or UNKNOWN in item for item in self.items)


def subscripted(shell: Interpreter, value: Value, subscript: str, first: int) -> Value:
    """`value[subscript]`, where the elements are numbered from `first`."""
    if subscript in ("@", "*"):
        return Value(value.items, value.is_array, spread=subscript == "@")
    ends = [number(shell, end) for end in subscript.split(",")]
    numbers = [end for end in ends if end is not None]
    if value.is_unknown_text() and len(numbers) == 2 and _is_glimpse(numbers):
        return Value([UNKNOWN])
    if not value.has_known_length() or len(numbers) < len(ends):
        return _any_of(value, is_range=len(ends) > 1)
    return _picked(value, numbers, first)


def _picked(value: Value, numbers: list[int], first: int) -> Value:
    """The element or the range that these numbers name. Negative ones count from the end."""
    if not first:  # to bash a comma is an operator, and a text is an array of one
        numbers, value = numbers[-1:], Value(value.items, True)
    start, last = [end + value.length() if end < 0 else end - first for end in (numbers[0], numbers[-1])]
    part = value.part(slice(max(start, 0), max(last + 1, 0)))
    return part if len(numbers) > 1 else Value(part.items or [""])


def sliced(shell: Interpreter, value: Value, bounds: list[str]) -> Value:
    """`${value:offset}` or `${value:offset:length}`."""
    ends = [number(shell, end) for end in bounds]
    if value.is_unknown_text() and _is_glimpse(ends):
        return Value([UNKNOWN])
    if ends[0] is None or ends[-1] is None or len(ends) > 2 or not value.has_known_length():
        return _any_of(value, is_range=True)
    return _from_offset(value, ends[0], ends[-1] if len(ends) == 2 else value.length())


def _from_offset(value: Value, offset: int, count: int) -> Value:
    """`count` elements or characters from `offset` on. Either counts from the end if it is negative."""
    start = offset + value.length() if offset < 0 else offset
    if start < 0:
        return value.unknown()
    return value.part(slice(start, count if count < 0 else start + count))


def _is_glimpse(ends: Sequence[int | None]) -> bool:
    """Whether a slice is too short to give a secret away, as `${TOKEN:0:4}` and `${TOKEN: -4}` are."""
    last = ends[-1]
    return last is not None and 0 < (last if len(ends) > 1 else -last) <= MAX_GLIMPSE


def by_key(values: Value, keys: list[str], key: str, flags: dict[str, str]) -> Value:
    """An element of an associative array; or all its values, keys (flag k) or both (k and v)."""
    if key in ("@", "*"):
        both = [item for pair in zip(keys, values.items) for item in pair]
        items = values.items if "k" not in flags else both if "v" in flags else keys
        return Value(items, True, spread=key == "@")
    if key not in keys or any(UNKNOWN in known for known in keys) or len(keys) != len(values.items):
        return _any_of(values, is_range=False)
    return Value([dict(zip(keys, values.items))[key]])


def number(shell: Interpreter, text: str) -> int | None:
    """A whole number, or a variable that holds one; None for other arithmetic."""
    text = text.strip(" ()")
    if text.isidentifier() and not shell.open_ended_loops:
        text = shell.scope.text(text)
    digits = text[1:] if text.startswith("-") else text
    return int(text) if digits.isdecimal() and len(digits) < 10 else None


def _any_of(value: Value, is_range: bool) -> Value:
    """A value that stands for each element, where it is not known which are meant. Those of `([key]=…)` are unknown."""
    items = value.items
    if not value.is_array or not items or any(item.startswith("[") for item in items):
        return value.unknown()
    sources = [source for item in items for source in sources_of(item)]
    return Value([stream(sources, lambda: "\n".join(map(loaded, items)))], is_range, value.spread)
