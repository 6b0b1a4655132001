"""Text from a file, a command or a transcript, made safe to show in a terminal or in Markdown."""

from __future__ import annotations

import re


def printable(text: str, keep: str = "") -> str:
    """On one line, with no character that drives a terminal or turns the text around."""
    return "".join(each if each.isprintable() or each in keep else ascii(each)[1:-1] for each in text)


def markdown_text(text: str) -> str:
    """With no markup, link, mention or emoji code left in it."""
    return re.sub(r"[\\`*_\[\]<>|&~$@#]|:(?=//|[\w+-]+:(?!\d))|(?<=www)\.", r"\\\g<0>", printable(text))


def markdown_code(text: str) -> str:
    """A code span that no backtick in `text` can end."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " * ("`" in text)
    return f"{fence}{pad}{printable(text)}{pad}{fence}"
