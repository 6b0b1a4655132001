"""What the user marks as private, and other tagged parts of a text."""

from __future__ import annotations


def without_tag(text: str, tag: str) -> str:
    """The text without the tag and what is in it. Tags nest, and one that is never closed takes the rest with it."""
    return _split(text, tag)[0] if "<" in text else text


def private_parts(text: str) -> list[str]:
    """What the `<private>` tags hold. One that is never closed is more likely talk of the tag, and has its line."""
    return _split(text, "private")[1] if "<" in text else []


def _split(text: str, tag: str) -> tuple[str, list[str]]:
    """What is outside the tags, and what is inside each."""
    if "<" + tag not in text.lower():
        return text, []
    first, *parts = text.split("<")
    kept, inside, depth = [first], [], 0
    for part in parts:
        head = part[: len(tag) + 2].lower()
        if head.startswith((tag + ">", tag + " ", tag + "\n")):
            depth += 1
            inside.append([part.partition(">")[2]])
        elif depth and head.rstrip("> ") == "/" + tag:
            depth -= 1
            if depth:
                inside.append([part.partition(">")[2]])
            else:
                kept.append(part.partition(">")[2])
        else:
            (inside[-1] if depth else kept).append("<" + part)
    held = ["".join(pieces) for pieces in inside]
    return "".join(kept), [*held[:-1], held[-1].strip().partition("\n")[0]] if depth else held
