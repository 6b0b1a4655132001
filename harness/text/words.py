"""The words of a name, and the runs of letters and digits in any text."""

from __future__ import annotations


def words_of(name: str) -> list[str]:
    """The words, in lower case, of a name in snake case, camel case or with other marks."""
    spaced = [" " + now if now.isupper() and before.islower() else now for before, now in zip(" " + name, name)]
    return runs_of("".join(spaced).lower())


def runs_of(text: str) -> list[str]:
    """The runs of letters and digits."""
    return "".join([letter if letter.isalnum() else " " for letter in text]).split()
