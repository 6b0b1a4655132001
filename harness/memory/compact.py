"""Turning new events into entries. One run at a time, and a killed run is made good by the next."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple

from harness import UserError
from harness.base.atomic import locked
from harness.base.store import Store
from harness.memory import STREAMS, backlog
from harness.memory.backlog import STATE
from harness.memory.entries import BY_HAND, FAIR, PINNED, TOPICS, Entry
from harness.memory.entry_store import EntryStore, one_line
from harness.memory.learn import Lesson, commands, fixes, layout, prompts
from harness.memory.learn.project_files import ProjectFiles
from harness.workspace import Workspace
from harness.workspace.projects import data_folder

if TYPE_CHECKING:
    from harness.memory.backlog import Streams

LONGEST = 1000
# Each keeps its notes under its name.
RULES = {"prompts": prompts.learn, "commands": commands.learn, "fixes": fixes.learn, "layout": layout.learn}


class Report(NamedTuple):
    events: int
    added: list[Entry]
    removed: list[Entry]
    total: int
    mended: list[str]  # topics

    def __str__(self) -> str:
        counts = f"{len(self.added)} added, {len(self.removed)} removed, {self.total} kept"
        mended = "".join(f" {topic}.md was empty or cut short: its entries are kept." for topic in self.mended)
        return f"{self.events:,} events read: {counts}.{mended}"


def compact(
    workspace: Workspace,
    root: str,
    extra: Callable[[Streams], list[tuple[str, str]]] | None = None,
    dry_run: bool = False,
) -> Report:
    with _opened(workspace, root, dry_run) as (book, state):
        events: Streams = {stream: [] for stream in STREAMS}
        offsets = {}
        for stream, key, offset, data in backlog.unread(book.folder, state.get("offsets", {})):
            events[stream] += backlog.decode(data)
            offsets[key] = offset
        for stream_events in events.values():
            stream_events.sort(key=lambda event: event["time"])
        count = sum(map(len, events.values()))
        presence = ProjectFiles(workspace, root)
        notes = json.loads(json.dumps(state.get("notes", {})))  # a copy: notes and offsets are saved together
        lessons = [*layout.stack(presence)]
        for name, rule in RULES.items():
            lessons += rule(events, notes.setdefault(name, {}))
        if extra and count:
            latest = max(each[-1]["time"] for each in events.values() if each)
            lessons += [Lesson(topic, text, latest, "model", FAIR) for topic, text in extra(events) if topic in TOPICS]
        for lesson in sorted(lessons, key=lambda each: each.time):
            book.learn(lesson)
        book.expire()
        for entry in list(book.entries.values()):
            known = book.known.get(entry.id, {})
            if entry.weight < PINNED and not presence.holds(known.get("needs", ()), known.get("branch", "")):
                book.drop(entry)
        if not dry_run:
            _save(book, state, offsets=offsets, notes=notes)
            backlog.age_out(book.folder, offsets, workspace.config(root).number("memory.keep_days"))
        return Report(count, book.added(), book.dropped, len(book.entries), book.mended)


def add(workspace: Workspace, root: str, topic: str, text: str) -> Entry:
    if topic not in TOPICS:
        raise UserError(f"{topic!r} is not a topic. Choose one of: {', '.join(TOPICS)}.")
    if not 0 < len(one_line(text)) <= LONGEST:
        raise UserError(f"an entry needs from 1 to {LONGEST:,} characters of text.")
    with _opened(workspace, root) as (book, state):
        entry = book.learn(Lesson(topic, text, time.time(), "user", PINNED), revive=True)
        assert entry
        _save(book, state)
        return entry


def forget(workspace: Workspace, root: str, id: str) -> Entry:
    with _opened(workspace, root) as (book, state):
        entry = book.entries.get(id.strip().lower())
        if not entry:
            raise UserError(f"no entry has the id {id}. See: harness memory show")
        book.forget(entry)
        _save(book, state)
        return entry


@contextmanager
def _opened(workspace: Workspace, root: str, read_only: bool = False) -> Iterator[tuple[EntryStore, dict[str, Any]]]:
    store, folder = Store(workspace.home), data_folder(workspace, root, create=not read_only)
    for name in () if read_only else ("events", "compaction.lock"):
        store.refuse_links(f"{folder}/{name}")
    with nullcontext() if read_only else locked(folder + "/compaction.lock", create=True):
        state = store.record(
            folder + STATE, offsets=(dict, int), notes=(dict, dict), known=(dict, dict), gone=(dict, str)
        )
        yield EntryStore(store, folder, state), state


def _save(book: EntryStore, state: dict[str, Any], **progress: Any) -> None:
    """The state never lists an entry that the files lack: after a kill, that would read as the user's deletion."""

    def put(name: str, value: object) -> None:
        book.store.write(book.folder + name, json.dumps(value).encode() + b"\n")

    put(STATE, {**state, "known": {id: known for id, known in book.known.items() if id in book.before}})
    book.write()
    by_rank = sorted(book.entries.values(), key=lambda entry: (entry.source == BY_HAND, entry.date))
    put("/fixes.json", {entry.signature: entry.text for entry in by_rank if entry.signature})
    put(STATE, {**state, **progress})
