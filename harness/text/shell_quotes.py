"""`shlex.quote` and `shlex.join` for the per-call path. `shlex` imports `re`, which takes longer than a verdict."""

from __future__ import annotations

PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-")


def quote(word: str) -> str:
    return word if word and PLAIN.issuperset(word) else in_quotes(word)


def in_quotes(word: str) -> str:
    """Quoted even if it is plain, so that it cannot be read as a keyword or an assignment."""
    return "'" + word.replace("'", "'\"'\"'") + "'"


def join(words: list[str]) -> str:
    return " ".join(map(quote, words))
