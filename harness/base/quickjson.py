"""JSON for the per-call path. `import json` pulls in `re` and `enum`, which doubles the cost of a Python start."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator


class _Settings:
    """What the C scanner reads from a `json.JSONDecoder`. It is private API, so tests run it on every Python."""

    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = _json.make_scanner(_Settings)  # type: ignore[arg-type]
# As `json.JSONEncoder` makes it: no check for cycles, no other types, no indent, no spaces, keys in their order.
_encode = _json.make_encoder(None, None, _json.encode_basestring_ascii, None, ":", ",", False, False, True)  # type: ignore[arg-type]


def loads(text: str) -> Any:
    text = text.strip()
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except Exception:  # without `json` loaded, the scanner cannot even raise its own error
        pass
    import json

    return json.loads(text)


def records(text: str) -> Iterator[dict[str, Any]]:
    """The objects in a file of JSON lines. A line that a full disk cut off, or that is not ours, is passed over."""
    for line in text.split("\n"):
        try:
            value = loads(line) if line else None
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict):
            yield value


def value_at(value: object, *keys: str) -> Any:
    """What the keys lead to in a parsed file of anyone's; None if there is nothing."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table that the keys lead to. Anything else that a file has there counts as empty."""
    found = value_at(value, *keys)
    return found if isinstance(found, dict) else {}


def dumps(value: object) -> str:
    return "".join(_encode(value, 0))
