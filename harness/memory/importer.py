"""Past transcripts become the events that the hooks would have recorded."""

from __future__ import annotations

import json
import math
import os
from contextlib import suppress
from typing import Any, Callable, Iterator, NamedTuple

from harness import UserError
from harness.base.store import Store
from harness.clients.transcript import Call, Item, Prompt, Reader
from harness.clients.transcript_files import find, find_rollouts
from harness.memory import backlog
from harness.memory.compact import Report, compact
from harness.memory.record import events_of, write_all
from harness.workspace import Workspace
from harness.workspace.projects import data_folder

HOOKS = {"ok": "post-tool", "failed": "post-tool-failure"}
LEDGER = "/imported.json"
HOOK_DELAY = 2  # seconds by which a hook may lag behind the transcript


class Imported(NamedTuple):
    transcripts: int
    events: int
    skipped_lines: int
    report: Report

    def __str__(self) -> str:
        skipped = f" Skipped {self.skipped_lines:,} bad or unknown lines." * bool(self.skipped_lines)
        return f"Read {self.transcripts:,} transcripts: {self.events:,} new events.{skipped}\n{self.report}"


def run(workspace: Workspace, root: str, progress: Callable[[int, int], object] | None = None) -> Imported:
    """`progress` is told the bytes done and their total."""
    if workspace.config(root).is_off("memory.enable"):
        raise UserError("memory is off here. Set memory.enable = true to import.")
    store, folder = Store(workspace.home), data_folder(workspace, root, create=True)
    transcripts = [*find(workspace, root), *find_rollouts(workspace, root)]
    known, live_since = _recorded(folder)
    # Events age out, so this keeps up to what time each file was read, and how large it was then.
    ledger = store.record(folder + LEDGER, sizes=(dict, int))
    sizes = ledger.pop("sizes", {})
    read_until = {name: until for name, until in ledger.items() if isinstance(until, (int, float))}
    total, done, count = sum(each.size for each in transcripts), 0, 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        if progress:
            progress(done, total)

    reader = Reader(advance)
    for transcript in transcripts:
        name = os.path.basename(transcript.path)
        if name in read_until and sizes.get(name) == transcript.size:
            advance(transcript.size)
            continue
        start = latest = read_until.get(name, 0)
        events = []
        with suppress(FileNotFoundError):
            for item in reader.read(transcript.path):
                for stream, event in _events(item, transcript.root) if item.at.time > start else ():
                    latest = max(latest, item.at.time)
                    is_before_hooks = item.at.time < live_since.get(item.at.session, math.inf) - HOOK_DELAY
                    if is_before_hooks and (stream, event["id"]) not in known:
                        events.append((stream, {**event, "imported": True}))
        count += write_all(workspace, folder, events)
        known.update((stream, event["id"]) for stream, event in events if event["id"])
        read_until[name], sizes[name] = latest, transcript.size
    store.write(folder + LEDGER, json.dumps({**read_until, "sizes": sizes}).encode())
    return Imported(len(transcripts), count, sum(reader.skipped.values()), compact(workspace, root))


def _recorded(folder: str) -> tuple[set[tuple[str, str]], dict[str, float]]:
    """The ids that each stream has, and since when the hooks have recorded each session."""
    known: set[tuple[str, str]] = set()
    live_since: dict[str, float] = {}
    for stream, _, _, data in backlog.unread(folder, {}):
        for event in backlog.decode(data):
            if event.get("id"):
                known.add((stream, str(event["id"])))
            if not event.get("imported"):
                session = event.get("session", "")
                live_since[session] = min(event["time"], live_since.get(session, math.inf))
    return known, live_since


def _events(item: Item, root: str) -> Iterator[tuple[str, dict[str, Any]]]:
    payload: dict[str, Any] = {"session_id": item.at.session, "cwd": item.at.cwd or root}
    if isinstance(item, Prompt) and item.text and item.kind != "command":
        hook = "user-prompt"
        payload.update(prompt=item.text, prompt_id=item.id)
    elif isinstance(item, Call) and item.outcome in HOOKS:
        hook = HOOKS[item.outcome]
        payload.update(tool_name=item.tool, tool_input=item.input, tool_use_id=item.id)
        payload.update({"tool_response": {"stdout": item.result}} if item.outcome == "ok" else {"error": item.result})
    else:
        return
    yield from events_of(hook, payload, root, item.at.branch, item.at.time)
