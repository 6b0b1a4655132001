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
    lines, best = text.split("\n"), ""
    closers: list[str] = []
    used = 0
    for count, line in enumerate(lines, 1):
        used += _size(line) + 1
        if used > room:
            break
        if closers and line.rstrip().endswith(closers[0]):
            del closers[0]
        elif closer := _closer(line, text):
            closers.insert(0, closer)
        elif used + _size("\n".join([CUT, *closers])) <= room:
            best = "\n".join([*lines[:count], CUT, *closers])
    return best


def _closer(line: str, text: str) -> str:
    """What ends the tag or code fence that this line opens, if it opens one."""
    if line.startswith("```"):
        return "```"
    closer = "</" + line[1:].partition(">")[0].partition(" ")[0] + ">"
    return closer if line.startswith("<") and closer in text and closer not in line else ""


def _size(text: str) -> int:
    """The length as JavaScript counts it: an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16", "replace")) // 2 - 1
