"""A topic's file, `context/<topic>.md`, as an editor or a crash left it.

Each compaction keeps a copy of the file, from which one that is found empty or cut short is mended.
"""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.formats.saved_text import SavedText
from harness.memory.entries import TOPICS, Entry, entries_in, read_lines

COPIES = "/context-copy"
MAX_BYTES = 1 << 26
BLANK = b" \t\r\n\xef\xbb\xbf\xfe\xff"  # with the bytes of any BOM, whole or cut


def path_of(folder: str, topic: str) -> str:
    """The topic's file, in whatever letter case it was saved."""
    names = [name for name in disk.entries(f"{folder}/context") if name.lower() == f"{topic}.md"]
    return f"{folder}/context/{max(names, default=f'{topic}.md')}"


def copy_of(folder: str, topic: str) -> str:
    return f"{folder}{COPIES}/{topic}.md"


def load(folder: str, topics: tuple[str, ...] = TOPICS, warnings: list[str] | None = None) -> list[Entry]:
    """The topics' entries. A file that is not text is an error; given `warnings`, it is named there instead."""
    entries = []
    for topic in topics:
        if disk.kind(path_of(folder, topic), follow=True):
            try:
                data = mended(folder, topic, read(path_of(folder, topic)))
            except UserError as error:
                if warnings is None:
                    raise
                warnings.append(f"harness: {error}")
                data = read(copy_of(folder, topic))
            entries += entries_in(topic, disk.decode(data))
    return entries


def read(path: str) -> bytes:
    return disk.read_bytes(path, MAX_BYTES)


def mended(folder: str, topic: str, data: bytes) -> bytes:
    """What a file that holds `data` should hold.

    That is `data`, unless it is blank, ends in the zeros of a crash, or stops in the middle of a line that it had.
    """
    written = data.rstrip(b"\0")
    if not written.strip(BLANK):
        return read(copy_of(folder, topic)) or written
    path = path_of(folder, topic)
    page = SavedText(written, path)
    if b"\0" in written:  # what the zeros took the place of must not count as deleted
        raise UserError(f"{path} has NUL bytes inside. Remove them, or put {copy_of(folder, topic)} in its place.")
    if data.endswith(b"\n"):
        return data
    whole, newline, last = page.text.rpartition("\n")
    rest = _lines_after(topic, whole + newline, disk.decode(read(copy_of(folder, topic))))
    if _is_cut(last, rest, has_crashed=written != data):
        return page.as_bytes(whole + newline + "\n".join(rest))
    return written


def _is_cut(last: str, rest: list[str], has_crashed: bool) -> bool:
    """Whether the file's last line is only the start of the `rest` that its copy has."""
    # As bytes, since the cut may be inside a character.
    fragment, *lines = (line.strip("\r").encode("utf-8", "surrogateescape") for line in (last, *rest))
    if has_crashed and fragment in (b"", *lines):
        return True
    return fragment not in lines and any(line.startswith(fragment) for line in lines[:-1])


def _lines_after(topic: str, start: str, copy: str) -> list[str]:
    """The lines of the copy that follow all that is left of it in `start`, which may have been edited."""
    left, lines = read_lines(topic, start)[:-1], read_lines(topic, copy)
    ids = {entry.id for _, entry in left if entry}
    done = 0
    for at, (line, entry) in enumerate(lines):
        is_same = at == done < len(left) and line.strip("\r") == left[at][0].strip("\r")
        if is_same or (entry and entry.id in ids):
            done = at + 1
    return [line for line, _ in lines[done:]]
