"""Text that needs no parser."""

from __future__ import annotations

from harness.guard.shell import NAME_CHARACTERS
from harness.guard.shell.parser import CLOSING_WORDS, OPENING_WORDS, ZSH_WORDS

PLAIN = NAME_CHARACTERS | frozenset(" -./:,+@%")
RESERVED_WORDS = OPENING_WORDS | CLOSING_WORDS | ZSH_WORDS | {"time", "coproc"}


def plain_words(text: str) -> list[str]:
    """The words of a text that is one simple command with nothing to quote, expand or assign. Otherwise none."""
    words = text.split() if PLAIN.issuperset(text) else []
    return words if words and words[0] not in RESERVED_WORDS else []
