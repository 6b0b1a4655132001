"""Elements and ranges of arrays and texts: `$a[1]`, `$a[2,-1]`, `${a:1:2}`."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.values import Stream, loaded, sources_of, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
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

    def has_known_length(self) -> bool:
        """False where an item may stand for any number of them."""
        return not any(isinstance(item, Stream) or UNKNOWN in item for item in self.items)


def subscripted(shell: Interpreter, value: Value, subscript: str, first: int) -> Value:
    """`value[subscript]`, where the elements are numbered from `first`."""
    if subscript in ("@", "*"):
        return Value(value.items, value.is_array, spread=subscript == "@")
    ends = [number(shell, end) for end in subscript.split(",")]
    numbers = [end for end in ends if end is not None]
    if not value.is_array and UNKNOWN in value.items[0] and len(numbers) == 2 and 0 < numbers[1] <= MAX_GLIMPSE:
        return Value([UNKNOWN])
    if not value.has_known_length() or len(numbers) < len(ends):
        return _any_of(value, is_range=len(ends) > 1)
    if not first:
        numbers = numbers[-1:]  # to bash, a comma is an operator
    length = len(value.items if value.is_array or not first else value.items[0])
    start, last = [end + length if end < 0 else end - first for end in (numbers[0], numbers[-1])]
    span = slice(max(start, 0), max(last + 1, 0))
    if first and not value.is_array:
        return Value([value.items[0][span]])
    return Value(value.items[span], True, value.spread) if len(numbers) > 1 else Value(value.items[span] or [""])


def sliced(shell: Interpreter, value: Value, bounds: list[str]) -> Value:
    """`${value:offset}` or `${value:offset:length}`."""
    ends = [number(shell, end) for end in bounds]
    if not value.is_array and UNKNOWN in value.items[0] and _is_glimpse(ends):
        return Value([UNKNOWN])
    if ends[0] is None or ends[-1] is None or len(ends) > 2 or not value.has_known_length():
        return _any_of(value, is_range=True)
    length = len(value.items if value.is_array else value.items[0])
    start = ends[0] + length if ends[0] < 0 else ends[0]
    count = ends[-1] if len(ends) == 2 else length
    if start < 0:
        return value.unknown()
    span = slice(start, count if count < 0 else start + count)
    return Value(value.items[span], True, value.spread) if value.is_array else Value([value.items[0][span]])


def _is_glimpse(ends: list[int | None]) -> bool:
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
    """Where it is not known which elements are meant, each of them may be. Those of `([key]=…)` are not known."""
    items = value.items
    if not value.is_array or not items or any(item.startswith("[") for item in items):
        return value.unknown()
    sources = [source for item in items for source in sources_of(item)]
    return Value([stream(sources, lambda: "\n".join(map(loaded, items)))], is_range, value.spread)
