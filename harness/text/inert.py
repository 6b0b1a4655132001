"""Text that cannot break out of, or pass for, a tagged block in the agent's context."""

from __future__ import annotations

from harness.text.display import cut, flattened


def inert(text: str, limit: int = 600) -> str:
    """The text on one line, with nothing unseen and no `<` that could start a tag. A shell's `< file` stays."""
    first, *parts = flattened(text).split("<")
    for part in parts:
        name = part.lstrip(" /").partition(">")[0].rstrip()
        is_tag = part[:1] not in " =(<" or (">" in part and " " not in name) or name.lower().startswith("harness-")
        first += ("&lt;" if is_tag else "<") + part
    return cut(first, limit)
