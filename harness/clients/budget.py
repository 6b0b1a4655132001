"""Fitting what the agent is told into the room that the client gives one hook call."""

from __future__ import annotations

CUT = "[cut to fit]"


def fit(texts: list[str], room: int) -> str:
    """Join the texts, cut so that they fit. Earlier ones get the room first."""
    kept = []
    for text in texts:
        shown = text if _size(text) <= room else _cut(text, room)
        if shown:
            kept.append(shown)
            room -= _size(shown) + 2
    return "\n\n".join(kept)


def _cut(text: str, room: int) -> str:
    """The most whole lines that fit, with what they opened closed again. Empty if that is only tags."""
    from harness.plans.text import closes_fence, opened_fence

    lines, best = text.split("\n"), ""
    closers: list[str] = []
    used = 0
    for count, line in enumerate(lines, 1):
        used += _size(line) + 1
        if used > room:
            break
        fence = opened_fence(closers[0]) if closers else ""
        is_closed = closes_fence(line, fence) if fence else line.rstrip().endswith(tuple(closers[:1]))
        if is_closed:
            del closers[0]
        elif not fence and (closer := opened_fence(line) or _end_tag(line, text)):
            closers.insert(0, closer)
        elif used + _size("\n".join([CUT, *closers])) <= room:
            best = "\n".join([*lines[:count], CUT, *closers])
    return best


def _end_tag(line: str, text: str) -> str:
    """What ends the tag that this line opens, if it opens one."""
    closer = "</" + line[1:].partition(">")[0].partition(" ")[0] + ">"
    return closer if line.startswith("<") and closer in text and closer not in line else ""


def _size(text: str) -> int:
    """The length as JavaScript counts it: an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16", "replace")) // 2 - 1
