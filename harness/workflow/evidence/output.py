"""What is kept of a command's output: its counts, and a redacted log of bounded size."""

from __future__ import annotations

from harness.guard.runs.counts import Counts
from harness.text.display import without_colours
from harness.workspace.redactor import Redactor

HEAD, TAIL = 1 << 16, 1 << 18
MARGIN = 1 << 16  # redacted along with the tail, so that a secret that starts before the cut is still recognised
OMISSION_NOTE = "\n[… the middle of the output is left out …]\n"


def _plain(data: bytes | bytearray) -> str:
    return without_colours(data.decode("utf-8", "replace")).replace("\r\n", "\n")


class Output:
    def __init__(self) -> None:
        self.counts = Counts()
        self.head, self.tail = bytearray(), bytearray()
        self.size = 0
        self.unfinished: dict[int, bytes] = {}

    def add(self, stream: int, data: bytes) -> None:
        """Add a stream's data by whole lines, so that none cuts into another's secret. No data ends a stream."""
        text = self.unfinished.pop(stream, b"") + data
        if data and (b"\n" in text or len(text) < TAIL):
            text, newline, self.unfinished[stream] = text.rpartition(b"\n")
            text += newline
        for line in _plain(text).split("\n"):
            self.counts.read(line.rpartition("\r")[2])
        self.size += len(text)
        self.head += text[: HEAD + MARGIN - len(self.head)]
        self.tail += text
        del self.tail[: -(TAIL + MARGIN)]

    def log(self, redactor: Redactor) -> str:
        tail = redactor.text(_plain(self.tail))
        if self.size == len(self.tail):
            return tail
        head = redactor.text(_plain(self.head))
        return (
            head[: len(head) * HEAD // (HEAD + MARGIN)] + OMISSION_NOTE + tail[len(tail) * MARGIN // (TAIL + MARGIN) :]
        )
