"""The entries in a topic's file, one a line."""

from __future__ import annotations

import re
from dataclasses import dataclass

from harness.base.disk import BOM
from harness.base.store import digest
from harness.plans.text import opened_fence

TOPICS = ("facts", "architecture", "commands", "constraints", "decisions", "pitfalls", "links", "glossary")
WEAK, FAIR, STRONG, PINNED = 1, 2, 3, 4  # weights; the first two expire
BY_HAND = "edited"  # the source of a line that the user wrote or changed
SPACE = BOM + " \t\r"  # where two files were joined, a BOM starts a line
NOTE = " <!-- id="
BULLET = re.compile(r"(?:[-*+]|\d+[.)])(?:\s|$)")


@dataclass
class Entry:
    id: str
    topic: str
    text: str
    date: str = ""
    source: str = ""
    weight: int = FAIR
    signature: str = ""  # of the failure that it solves

    def line(self) -> str:
        signature = f" signature={self.signature}" if self.signature else ""
        return f"- {self.text}{NOTE}{self.id} date={self.date} source={self.source} weight={self.weight}{signature} -->"


def id_of(text: str) -> str:
    """The id of a new entry. One whose text no longer gives its id has been edited."""
    return digest(" ".join(text.lower().split()).rstrip(".!。"))[-8:]


def entries_in(topic: str, content: str) -> list[Entry]:
    return [entry for _, entry in read_lines(topic, content) if entry]


def read_lines(topic: str, content: str) -> list[tuple[str, Entry | None]]:
    """Each line as it is, and its entry. Headings, comments and code blocks have none.

    An entry that was wrapped comes as one line, with its line breaks inside.
    """
    lines = _unwrapped(content, "\n" if "\n" in content else "\r")
    found = []
    block_end = _title_end(lines)
    unclosed: set[str] = set()  # such an opener hides nothing, since new entries go below it
    for at, line in enumerate(lines):
        bare = line.strip(SPACE)
        if at > block_end and bare.startswith(("```", "~~~", "<!--")):
            block_end = -1 if bare[:3] in unclosed else _block_end(lines, at, bare)
            if block_end < 0:
                block_end = at
                unclosed.add(bare[:3])
        is_entry = at > block_end and bare.strip("-*_=+ ") and not bare.startswith("#")
        found.append((line, _entry(topic, bare) if is_entry else None))
    return found


def _unwrapped(content: str, newline: str) -> list[str]:
    """The lines, with those that go on with a list item joined to it."""
    items: list[list[str]] = []
    for line in content.split(newline):
        if items and _continues(items[-1], line):
            items[-1].append(line)
        else:
            items.append([line])
    return [newline.join(item) for item in items]


def _continues(item: list[str], line: str) -> bool:
    """Whether the line goes on with the item. An editor may wrap without indenting, and inside an entry's note."""
    bare, last = line.strip(SPACE), item[-1].strip(SPACE)
    if not BULLET.match(item[0].strip(SPACE)) or not bare or last.endswith("-->"):
        return False
    if BULLET.match(bare) or bare.startswith("#") or opened_fence(bare) or not bare.strip("-*_=+ "):
        return False
    if bare.startswith("<!--"):
        return bare == "<!--" or bare.startswith(NOTE.lstrip())
    return line[0] in " \t" or not bare[0].isupper() or "-->" in bare


def _title_end(lines: list[str]) -> int:
    """The line that underlines a title at the top; -1 if there is none."""
    top = next((at for at, line in enumerate(lines) if line.strip(SPACE)), 0)
    title, rule, *_ = (line.strip(SPACE) for line in (*lines[top : top + 2], ""))
    return top + 1 if title[:1].isalpha() and NOTE not in title and len(rule) > 2 and not rule.strip("=-") else -1


def _block_end(lines: list[str], start: int, opener: str) -> int:
    """The last line of a comment or code block; -1 if it is never closed."""
    if opener.startswith("<!--"):
        ends = (at for at in range(start, len(lines)) if _closes_comment(lines[at]))
    elif fence := opened_fence(opener):
        # By hand, a block is often closed at the end of its last line.
        ends = (at for at in range(start + 1, len(lines)) if fence in lines[at] and NOTE not in lines[at])
    else:
        return start
    return next(ends, -1)


def _closes_comment(line: str) -> bool:
    """Whether the line ends a comment. Neither an entry's note does, nor an arrow in the text before it."""
    _, note, rest = line.rpartition(NOTE)
    return rest.count("-->") > (1 if note else 0)


def _entry(topic: str, line: str) -> Entry | None:
    text, _, note = " ".join(part.strip(SPACE) for part in re.split("[\r\n]+", line)).partition(NOTE)
    note, _, after = note.partition("-->")
    note, _, signature = note.partition(" signature=")
    text = ((text[1:] if text[:2].rstrip() in ("-", "*", "+") else text) + after).strip()
    fields = dict(field.partition("=")[::2] for field in f"id={note}".split())
    own, weight = id_of(text), fields.get("weight", "")
    entry = Entry(fields["id"] or own, topic, text, fields.get("date", ""), BY_HAND, PINNED, signature.strip())
    if fields["id"] == own and weight.isdecimal():
        entry.source, entry.weight = fields.get("source", ""), int(weight)
    return entry if text else None
