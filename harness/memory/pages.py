"""A topic's file, `context/<topic>.md`, as an editor or a crash left it. Read at every session start: imports little.

Each compaction keeps a copy of the file, from which one that is found empty or cut short is mended.
"""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.memory.entries import TOPICS, Entry, entries_in, read_lines

COPIES = "/context-copy"
MAX_BYTES = 1 << 26
BLANK = " \t\r\n\ufeff\udcef\udcbb\udcfe\udcff"  # with a BOM, and the bytes of one that was cut


def path_of(folder: str, topic: str) -> str:
    """In whatever letter case it was saved."""
    names = [name for name in disk.entries(f"{folder}/context") if name.lower() == f"{topic}.md"]
    return f"{folder}/context/{max(names, default=f'{topic}.md')}"


def copy_of(folder: str, topic: str) -> str:
    return f"{folder}{COPIES}/{topic}.md"


def load(folder: str, topics: tuple[str, ...] = TOPICS, warnings: list[str] | None = None) -> list[Entry]:
    """A file that is not text is an error; or, given `warnings`, it is named there and its copy is read."""
    entries = []
    for topic in topics:
        if disk.kind(path_of(folder, topic), follow=True):
            try:
                text = mended(folder, topic, read(path_of(folder, topic)))
            except UserError as error:
                if warnings is None:
                    raise
                warnings.append(f"harness: {error}")
                text = read(copy_of(folder, topic))
            entries += entries_in(topic, text)
    return entries


def read(path: str) -> str:
    return decode(disk.read_bytes(path, MAX_BYTES))


def decode(data: bytes) -> str:
    """With its BOM and line ends."""
    return data.decode("utf-8", "surrogateescape")


def mended(folder: str, topic: str, text: str) -> str:
    """`text` itself, unless it is blank, ends in the zeros of a crash, or stops in the middle of a line that it had."""
    written = text.rstrip("\0")
    if "\0" in written:
        raise UserError(f"{path_of(folder, topic)} is not UTF-8 text. Save it as UTF-8: until then nothing is learned.")
    is_blank = not written.strip(BLANK)
    if text.endswith("\n") and not is_blank:
        return text
    copy = read(copy_of(folder, topic))
    if is_blank:
        return copy or written
    whole, newline, last = written.rpartition("\n")
    rest = _lines_after(topic, whole + newline, copy)
    # As bytes, since the cut may be inside a character.
    fragment, *lines = (line.strip("\ufeff\r").encode("utf-8", "surrogateescape") for line in (last, *rest))
    is_cut = fragment not in lines and any(line.startswith(fragment) for line in lines[:-1])
    if is_cut or (written != text and fragment in (b"", *lines)):
        return whole + newline + "\n".join(rest)
    return written


def _lines_after(topic: str, start: str, copy: str) -> list[str]:
    """The lines of the copy that follow all that is left of it in `start`, which may have been edited."""
    left, lines = read_lines(topic, start)[:-1], read_lines(topic, copy)
    ids = {entry.id for _, entry in left if entry}
    done = 0
    for at, (line, entry) in enumerate(lines):
        is_same = at == done < len(left) and line.strip("\ufeff\r") == left[at][0].strip("\ufeff\r")
        if is_same or (entry and entry.id in ids):
            done = at + 1
    return [line for line, _ in lines[done:]]
