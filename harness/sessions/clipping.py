"""Making text short."""

from __future__ import annotations

import re

from harness.plans.text import heading_level, opened_fence, visible
from harness.text.counts import and_more

NO_CONTENT = re.compile(r"[\s|:*_=-]*")  # a blank line, a rule, or the line under a table's head


def clip(text: str, limit: int) -> str:
    """Shorten the text in its middle: a long message often ends with what it asks for."""
    if len(text) <= limit:
        return text
    start, end = text[: limit * 2 // 3], text[-(limit // 3) :]
    # Part of a word misleads, but some scripts have no spaces.
    start, end = re.sub(r"\s+\S{0,30}$", "", start), re.sub(r"^\S{0,30}\s+", "", end)
    between = " "
    if "\n" in text[len(start) : len(text) - len(end)]:  # the halves of two lines would read as one
        between = "\n"
        end = re.sub(r"^.{0,120}\n(?=\s*\S)", "", end)
    return f"{start} […]{between}{end}"


def some(names: list[str], limit: int, between: str = ", ", room: int = 2000) -> str:
    """The first `limit` names, or those of them that fit the room, and the number of the rest."""
    shown = fitting([clip(name, 160) for name in names[:limit]], room)
    return between.join(shown) + and_more(len(names) - len(shown))


def fitting(texts: list[str], room: int) -> list[str]:
    """The first texts, as many as fit."""
    for count, text in enumerate(texts):
        room -= len(text) + 2
        if room < 0:
            return texts[:count]
    return texts


def outline(markdown: str, room: int) -> str:
    """A plan's lines that fit, in their order: headings first, then the start of each section. Code goes."""
    lines = [clip(line, 420) for line in _prose(markdown)]
    kept: set[int] = set()
    ranks = _ranks(lines)
    for number in sorted(range(len(lines)), key=ranks.__getitem__):
        room -= len(lines[number]) + 1
        if room < 0:
            break
        kept.add(number)
    for number in sorted(kept, reverse=True):
        if _dangles(lines, number, kept):
            kept.remove(number)
    return "\n".join(_marked(lines[number], number + 1 in kept) for number in sorted(kept))


def _marked(line: str, is_followed: bool) -> str:
    """Without a mark, the next line that is shown would pass for the one that this announces."""
    return f"{line} […]" if line.endswith(":") and not is_followed else line


def _dangles(lines: list[str], number: int, kept: set[int]) -> bool:
    """Whether the line only announces what was left out: a short lead-in, or a heading such as "## Files"."""
    line, is_followed = lines[number], number + 1 in kept
    if not heading_level(line):
        return _is_lead_in(line) and not (is_followed and not heading_level(lines[number + 1]))
    following = lines[min((later for later in kept if later > number), default=number)]
    has_content = not heading_level(following) or heading_level(following) > heading_level(line)
    return not has_content and len(line.split()) <= 4


def _is_lead_in(line: str) -> bool:
    return len(line) < 70 and line.rstrip("*").endswith(":")


def _prose(markdown: str) -> list[str]:
    """The lines that say something without the code, which a short line that ends in a colon only announces."""
    lines: list[str] = []
    was_shown = True
    for line, is_shown in visible(markdown.splitlines()):
        if is_shown and not NO_CONTENT.fullmatch(line):
            lines.append(line.rstrip())
        elif was_shown and lines and opened_fence(line):
            last = lines.pop()
            if heading_level(last) or not _is_lead_in(last):
                lines.append(_marked(last, is_followed=False))
        was_shown = is_shown
    return lines


def _ranks(lines: list[str]) -> list[int]:
    """How late each line is taken. Every section gets its first line before any gets its second."""
    ranks, place = [], 0
    for line in lines:
        place = 0 if heading_level(line) else place + 1
        ranks.append(place + 5 if line.startswith((" ", "\t", "|")) else place)
        if place and _is_lead_in(line):  # it is taken with the line that it announces
            place -= 1
    return ranks
