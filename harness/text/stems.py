"""A word without its ending, so that its forms compare as equal."""

# ruff: noqa: RUF001 (Russian is meant)
from __future__ import annotations

ENDING = r"(?<=\w{3})(?:ing|ed|es|e|y|ies|[аеиоуыэюяйь]{1,2}(?:те|ть)?|ов|ами|ах)$|(?<=\w\w)s$"


def stem(word: str) -> str:
    """The stem of an English or Russian word in lower case. A path, a flag or a number has no ending."""
    import re

    return re.sub(r"(\w)\1$", r"\1", re.sub(ENDING, "", word)) if word.isalpha() else word
