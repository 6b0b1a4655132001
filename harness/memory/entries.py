"""The entries in `context/<topic>.md`, one a line. Read at every session start, so it imports little."""

from __future__ import annotations

from harness import disk
from harness.store import digest

TOPICS = ("facts", "architecture", "commands", "constraints", "decisions", "pitfalls", "links", "glossary")
WEAK, FAIR, STRONG, PINNED = 1, 2, 3, 4  # weights; the first two expire
BY_HAND = "edited"  # the source of a line that the user wrote or changed
NOTE = " <!-- id="


class Entry:
    __slots__ = ("id", "topic", "text", "date", "source", "weight", "signature")

    def __init__(
        self, id: str, topic: str, text: str, date: str = "", source: str = "", weight: int = FAIR, signature: str = ""
    ) -> None:
        self.id = id
        self.topic = topic
        self.text = text
        self.date = date
        self.source = source
        self.weight = weight
        self.signature = signature

    def line(self) -> str:
        signature = f" signature={self.signature}" if self.signature else ""
        return f"- {self.text}{NOTE}{self.id} date={self.date} source={self.source} weight={self.weight}{signature} -->"


def id_of(text: str) -> str:
    """An id comes from the text as first written, so a text that no longer matches it has been edited."""
    return digest(" ".join(text.lower().split()).rstrip(".!。"))[-8:]


def path_of(folder: str, topic: str) -> str:
    return f"{folder}/context/{topic}.md"


def read_lines(topic: str, content: str) -> list[tuple[str, Entry | None]]:
    """Each line as it is, and its entry. Headings, comments and code blocks have none."""
    lines = []
    closer = ""
    for line in content.split("\n" if "\n" in content else "\r"):
        bare = line.strip("\ufeff \t\r")
        entry = None
        if closer:
            closer = "" if closer in bare else closer
        elif bare.startswith(("```", "~~~")):
            closer = "" if bare[:3] in bare.lstrip(bare[0]) else bare[:3]
        elif bare.startswith("<!--"):
            closer = "" if "-->" in bare else "-->"
        elif bare.strip("-*_=+ ") and not bare.startswith("#"):
            entry = _entry(topic, bare)
        lines.append((line, entry))
    return lines


def _entry(topic: str, line: str) -> Entry | None:
    text, _, note = line.partition(NOTE)
    note, _, after = note.partition("-->")
    note, _, signature = note.partition(" signature=")
    text = ((text[1:] if text[:2].rstrip() in ("-", "*", "+") else text) + after).strip()
    fields = dict(field.partition("=")[::2] for field in f"id={note}".split())
    own, weight = id_of(text), fields.get("weight", "")
    entry = Entry(fields["id"] or own, topic, text, fields.get("date", ""), BY_HAND, PINNED, signature.strip())
    if fields["id"] == own and weight.isdecimal():
        entry.source, entry.weight = fields.get("source", ""), int(weight)
    return entry if text else None


def load(folder: str) -> list[Entry]:
    files = (read_lines(topic, disk.read_text(path_of(folder, topic))) for topic in TOPICS)
    return [entry for lines in files for _, entry in lines if entry]
