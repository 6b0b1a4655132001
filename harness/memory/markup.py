"""The tag in which the agent gets memory, and text that cannot break out of it."""

from __future__ import annotations

from harness.text.display import shows

OPENING, CLOSING = "<harness-memory>", "</harness-memory>"
MAX_ENTRY = 600


def inert(text: str) -> str:
    """The text on one line, with nothing unseen and no `<` that could start a tag. A shell's `< file` stays."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = "".join(filter(shows, text))
    first, *parts = text.split("<")
    for part in parts:
        name = part.lstrip(" /").partition(">")[0].rstrip()
        is_tag = part[:1] not in " =(<" or (">" in part and " " not in name) or name.lower().startswith("harness-")
        first += ("&lt;" if is_tag else "<") + part
    return first if len(first) <= MAX_ENTRY else first[: MAX_ENTRY - 1] + "…"
