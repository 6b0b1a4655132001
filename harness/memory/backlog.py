"""The events that compaction has yet to read, and the ageing out of those that it has."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Dict

from harness import quickjson
from harness.store import Store, digest

Event = Dict[str, Any]
STREAMS = ("user-prompts", "tool-uses", "tool-failures", "file-changes", "session-events")
TEXT_FIELDS = ("session", "branch", "cwd", "text", "command", "path", "error", "signature")
DAY = 86_400
STATE = "/compaction.json"


def pending(folder: str) -> int:
    offsets = Store(folder).record(folder + STATE, offsets=(dict, int)).get("offsets", {})
    return sum(data.count(b"\n") for *_, data in unread(folder, offsets))


def unread(folder: str, offsets: dict[str, int]) -> Iterator[tuple[str, str, int, bytes]]:
    """For each file: its stream, its key, its new offset, and the whole lines past the old one."""
    for stream in STREAMS:
        for path in sorted(Path(folder, "events").glob(f"{stream}*.jsonl")):
            with suppress(FileNotFoundError), path.open("rb") as file:
                key = _key(stream, file.readline())
                start = offsets.get(key, 0)
                start = file.seek(start if start <= file.seek(0, 2) else 0)
                data = file.read()
                end = data.rfind(b"\n") + 1  # the rest is still being written
                yield stream, key, start + end, data[:end]


def _key(stream: str, first_line: bytes) -> str:
    """A file is known by its first line, which outlasts a rename and a copy."""
    return f"{stream}:{digest(first_line.decode('utf-8', 'replace'))}"


def decode(data: bytes) -> Iterator[Event]:
    for event in quickjson.records(data.decode("utf-8-sig", "replace")):
        try:
            is_sound = 0 <= event["time"] < 1e11
        except (TypeError, KeyError):
            continue
        if is_sound and all(isinstance(event.get(name, ""), str) for name in TEXT_FIELDS):
            yield event


def age_out(folder: str, offsets: dict[str, int], keep_days: int) -> None:
    """Writers take no lock, so a file is never rewritten: it is set aside, still read, and removed by a later run."""
    now = time.time()
    limit = now - keep_days * DAY
    for path in list(Path(folder, "events").glob("*.jsonl")):
        stream, _, set_aside = path.stem.partition(".")
        with path.open("rb") as file:
            first = file.readline()
        found = path.stat()
        if offsets.get(_key(stream, first)) != found.st_size:
            continue
        if not set_aside:
            if next(decode(first), {"time": 0})["time"] < limit:
                path.rename(path.with_name(f"{stream}.{time.time_ns()}.jsonl"))
        elif set_aside.isdecimal() and int(set_aside) / 1e9 < now - 60 and found.st_mtime < limit:
            path.unlink()
