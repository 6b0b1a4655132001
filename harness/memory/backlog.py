"""The events that compaction has yet to read, and the ageing out of those that it has."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from typing import Any, Dict, List, NamedTuple

from harness.base import DAY, disk, quickjson
from harness.base.store import Store, digest
from harness.memory import STREAMS

Event = Dict[str, Any]
Streams = Dict[str, List[Event]]

TEXT_FIELDS = ("session", "branch", "cwd", "text", "command", "path", "error", "signature")
STATE = "/compaction.json"


class Unread(NamedTuple):
    """The whole lines that a stream's file has past an offset."""

    stream: str
    key: str  # the file's name among the offsets
    offset: int  # the end of these lines
    data: bytes


def recorded(folder: str) -> dict[str, int]:
    """How many events each stream has, not counting those set aside."""
    return {name: disk.read_bytes(f"{folder}/events/{name}.jsonl", 1 << 28).count(b"\n") for name in STREAMS}


def pending(folder: str) -> int:
    """How many events wait for a compaction."""
    offsets = Store(folder).record(folder + STATE, offsets=(dict, int)).get("offsets", {})
    return sum(part.data.count(b"\n") for part in unread(folder, offsets))


def unread(folder: str, offsets: dict[str, int]) -> Iterator[Unread]:
    for stream, path in _files(folder):
        try:
            with open(path, "rb") as file:
                key = _key(stream, file.readline())
                start = offsets.get(key, 0)
                start = file.seek(start if 0 <= start <= file.seek(0, os.SEEK_END) else 0)
                data = file.read()
        except FileNotFoundError:  # a parallel compaction has set it aside
            continue
        end = data.rfind(b"\n") + 1  # the rest is still being written
        yield Unread(stream, key, start + end, data[:end])


def _files(folder: str) -> list[tuple[str, str]]:
    names = sorted(name for name in disk.entries(folder + "/events") if name.endswith(".jsonl"))
    return [(stream, f"{folder}/events/{name}") for stream in STREAMS for name in names if name.startswith(stream)]


def _key(stream: str, first_line: bytes) -> str:
    """A name for the file, from its first line, which outlasts a rename and a copy."""
    return f"{stream}:{digest(first_line.decode('utf-8', 'replace'))}"


def decode(data: bytes) -> Iterator[Event]:
    for event in quickjson.records(disk.decode(data, "replace")):
        try:
            is_sound = 0 <= event["time"] < 1e11
        except (TypeError, KeyError):
            continue
        if is_sound and all(isinstance(event.get(name, ""), str) for name in TEXT_FIELDS):
            yield event


def age_out(folder: str, offsets: dict[str, int], keep_days: int) -> None:
    """Remove the old events that have been compacted.

    Writers take no lock, so a file is never rewritten: it is set aside, still read, and removed by a later run.
    """
    now = time.time()
    limit = now - keep_days * DAY
    for stream, path in _files(folder):
        set_aside = disk.name(path)[len(stream + ".") : -len(".jsonl")]
        with open(path, "rb") as file:
            first = file.readline()
        found = os.stat(path)
        if offsets.get(_key(stream, first)) != found.st_size:
            continue
        if disk.name(path) == stream + ".jsonl":
            if next(decode(first), {"time": 0})["time"] < limit:
                os.rename(path, f"{folder}/events/{stream}.{time.time_ns()}.jsonl")
        elif set_aside.isdecimal() and int(set_aside) / 1e9 < now - 60 and found.st_mtime < limit:
            os.unlink(path)
