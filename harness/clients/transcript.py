"""The one reader of transcripts, whichever client wrote them. It streams typed items."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from itertools import chain
from typing import Callable, Iterable, Iterator

from harness.clients.registry import all_clients
from harness.clients.transcript_calls import first_line_of
from harness.clients.transcript_model import (
    ApprovedPlan,
    Call,
    Compaction,
    Extent,
    HookRun,
    Item,
    Origin,
    Prompt,
    Task,
    Text,
    Transcripts,
    Usage,
)

__all__ = [
    "ApprovedPlan",
    "Call",
    "Compaction",
    "HookRun",
    "Item",
    "Origin",
    "Prompt",
    "Reader",
    "Task",
    "Text",
    "Usage",
    "extent_of",
    "formats",
]


@lru_cache(maxsize=None)
def formats() -> dict[str, Transcripts]:
    """By name, of each client that has transcripts. The default client's come first."""
    return {client.name: transcripts for client in all_clients() if (transcripts := client.transcripts())}


def extent_of(path: str) -> Extent | None:
    """None if there is no such transcript. Ask this, not the disk: a transcript may be rows in a database."""
    return _keeper_of(path).extent(path)


def format_of(path: str) -> Transcripts:
    """That of the client that wrote the transcript, wherever it lies now."""
    return _writer_of(first_line_of(_keeper_of(path).lines(path)))


def _keeper_of(path: str) -> Transcripts:
    default, *others = formats().values()
    return next((other for other in others if other.keeps(path)), default)


def _writer_of(first_line: bytes) -> Transcripts:
    default, *others = formats().values()
    return next((other for other in others if other.is_own(first_line)), default)


def advancing(progress: Callable[[int, int], object] | None, total: int) -> Callable[[int], None]:
    """An `advance` for a `Reader`, which tells `progress` the bytes done and in all."""
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        if progress:
            progress(done, total)

    return advance


class Reader:
    """Reads transcripts into items.

    `skipped` counts the `bad` and `unknown` lines of all files read. `advance` is told the bytes as they go by.
    """

    def __init__(self, advance: Callable[[int], object] | None = None, hooks: bool = False) -> None:
        self.hooks = hooks
        self.skipped: Counter[str] = Counter()
        self.advance = advance

    def read(self, path: str) -> Iterator[Item]:
        return self.items(_keeper_of(path).lines(path))

    def items(self, lines: Iterable[bytes]) -> Iterator[Item]:
        """The items in the lines of one file. A call comes when its result does."""
        lines = iter(self._counted(lines, self.advance) if self.advance else lines)
        first = first_line_of(lines)
        yield from _writer_of(first).items(chain([first], lines), self.skipped, self.hooks)

    @staticmethod
    def _counted(lines: Iterable[bytes], advance: Callable[[int], object]) -> Iterator[bytes]:
        for line in lines:
            advance(len(line))
            yield line
