"""Past transcripts become the events that the hooks would have recorded."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from harness.base.store import Store
from harness.clients.transcript import Reader, advancing
from harness.clients.transcript_files import Transcript, find_all, name_of
from harness.memory import backlog
from harness.memory.compact import Report, compact
from harness.memory.record import StreamEvent, write_all
from harness.memory.transcript_events import of_item
from harness.workspace import Workspace
from harness.workspace.projects import data_folder

LEDGER = "/imported.json"
HOOK_DELAY = 2  # seconds by which a hook may lag behind the transcript


class Imported(NamedTuple):
    transcripts: int
    events: int
    skipped_lines: int
    report: Report

    def __str__(self) -> str:
        skipped = f" Skipped {self.skipped_lines:,} bad or unknown lines." if self.skipped_lines else ""
        return f"Read {self.transcripts:,} transcripts: {self.events:,} new events.{skipped}\n{self.report}"


class Ledger:
    """Up to what time each transcript was read, and how large it was then. The events cannot tell: they age out."""

    def __init__(self, store: Store, folder: str) -> None:
        self.store, self.path = store, folder + LEDGER
        record = store.record(self.path, sizes=(dict, int))
        self.sizes: dict[str, int] = record.pop("sizes", {})
        self.times = {name: until for name, until in record.items() if isinstance(until, (int, float))}

    def has_all_of(self, transcript: Transcript) -> bool:
        name = name_of(transcript.path)
        return name in self.times and self.sizes.get(name) == transcript.size

    def read_until(self, transcript: Transcript) -> float:
        return self.times.get(name_of(transcript.path), 0)

    def note(self, transcript: Transcript, until: float) -> None:
        name = name_of(transcript.path)
        self.times[name], self.sizes[name] = until, transcript.size

    def save(self) -> None:
        self.store.write(self.path, json.dumps({**self.times, "sizes": self.sizes}).encode())


class Recorded:
    """What the streams already have: the ids in each, and since when the hooks have recorded each session."""

    def __init__(self, folder: str) -> None:
        self.ids: set[tuple[str, str]] = set()
        self.live_since: dict[str, float] = {}
        for part in backlog.unread(folder, {}):
            for fields in backlog.decode(part.data):
                self.add(StreamEvent(part.stream, fields))

    def add(self, event: StreamEvent) -> None:
        fields = event.fields
        if fields.get("id"):
            self.ids.add((event.stream, str(fields["id"])))
        if not fields.get("imported"):
            session = fields.get("session", "")
            self.live_since[session] = min(fields["time"], self.live_since.get(session, math.inf))

    def lacks(self, event: StreamEvent) -> bool:
        fields = event.fields
        is_before_hooks = fields["time"] < self.live_since.get(fields["session"], math.inf) - HOOK_DELAY
        return is_before_hooks and (event.stream, fields["id"]) not in self.ids


def run(workspace: Workspace, root: str, progress: Callable[[int, int], object] | None = None) -> Imported:
    """Import what is new in the project's transcripts, and compact. `progress` is told the bytes done and in all."""
    workspace.config(root).check_enabled("memory")
    folder, transcripts = data_folder(workspace, root, create=True), find_all(workspace, root)
    ledger, recorded = Ledger(Store(workspace.home), folder), Recorded(folder)
    advance, count = advancing(progress, sum(transcript.size for transcript in transcripts)), 0
    reader = Reader(advance)
    for transcript in transcripts:
        if ledger.has_all_of(transcript):
            advance(transcript.size)
            continue
        events, until = _events_after(workspace, reader, transcript, ledger.read_until(transcript))
        new = [
            StreamEvent(event.stream, {**event.fields, "imported": True}) for event in filter(recorded.lacks, events)
        ]
        count += write_all(workspace, folder, new)
        for event in new:
            recorded.add(event)
        ledger.note(transcript, until)
    ledger.save()
    return Imported(len(transcripts), count, sum(reader.skipped.values()), compact(workspace, root))


def _events_after(
    workspace: Workspace, reader: Reader, transcript: Transcript, start: float
) -> tuple[list[StreamEvent], float]:
    """The transcript's events that are later than `start`, and the time of the last."""
    events, latest = [], start
    with suppress(FileNotFoundError):
        for item in reader.read(transcript.path):
            if item.at.time > start and (found := of_item(workspace, transcript.root, item)):
                events += found
                latest = max(latest, item.at.time)
    return events, latest
