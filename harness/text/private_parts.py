"""What must stay out of anything that is stored: secrets, and what the user marks as private."""

from __future__ import annotations

ELLIPSIS = "…"


def without_tag(text: str, tag: str) -> str:
    """The text without the tag and what is in it. Tags nest, and one that is never closed takes the rest with it."""
    if "<" not in text:
        return text
    first, *parts = text.split("<")
    kept, depth = [first], 0
    for part in parts:
        head = part[: len(tag) + 2].lower()
        if head.startswith((tag + ">", tag + " ", tag + "\n")):
            depth += 1
        elif depth and head.rstrip("> ") == "/" + tag:
            depth -= 1
            kept.append("" if depth else part.partition(">")[2])
        elif not depth:
            kept.append("<" + part)
    return "".join(kept)


def excerpt(text: str, limit: int = 300) -> str:
    """The start of a text on one line, fit to keep: no secret, no `<private>` text, nothing unseen."""
    from harness.text.display import LONGEST_SECRET, shows
    from harness.text.redact import redact

    text = " ".join(redact(without_tag(text, "private")[: limit + LONGEST_SECRET]).split())
    return "".join(filter(shows, text[:limit])) + (ELLIPSIS if len(text) > limit else "")
