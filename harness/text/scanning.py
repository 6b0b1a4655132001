"""What the searches for secrets share. They run on bytes, and `re` is loaded only for a candidate."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from re import Match

QUOTED = rb"""\\"(.*?)\\"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'"""
VALUE = rb"(?:" + QUOTED + rb"""|["']?((?:[^\s"'`\\&;,]|[&;,](?![\s"']|$|[\w.-]{1,40}[ ]?[=:]))+))"""
REFERENCE = rb"\$[{(]|\$[A-Za-z_]+\w?$|\$[A-Z_0-9]+$|\{|<|%[s({]|\[|\(|[*.]{3}|[|>][-+]?$|\\"


def match_at(pattern: bytes, data: bytes, start: int = 0, limit: int = 1 << 40) -> Match[bytes] | None:
    import re

    return re.compile(pattern).match(data, start, start + limit)


def places(data: bytes, marker: bytes) -> Iterator[int]:
    at = data.find(marker)
    while at >= 0:
        yield at
        at = data.find(marker, at + len(marker))


def word_end(mask: bytes, at: int, limit: int = 1 << 40) -> int:
    end = mask.find(b" ", at, at + limit)
    return end if end >= 0 else min(len(mask), at + limit)


def looks_random(value: bytes) -> bool:
    """Whether it mixes digits in or keeps changing case, unlike the words of a name."""
    for part in value[:200].replace(b"-", b"_").split(b"_"):
        if len(part) >= 8 and not part.isalpha():
            return True
    capitals = sum(65 <= byte <= 90 for byte in value[:200])
    return len(value) >= 16 and capitals * 3 >= len(value[:200]) and not (value.isupper() and b"_" in value)


def has_random_run(word: str, length: int) -> bool:
    """Whether so many letters and digits in a row mix the two, as a key does and `claude-3-opus` does not."""
    if len(word) < length or word.isalpha() or not word.isascii():
        return False
    from harness.text.words import runs_of

    return any(len(run) >= length and not run.isalpha() and not run.isdigit() for run in runs_of(word[:400]))
