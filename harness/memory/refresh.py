"""Keeping memory current: compaction by the rules runs detached, and a new session gives it a moment to finish.

The file ASKED stands while one is under way. It then becomes DONE, whose time says up to when events are compacted.
"""

from __future__ import annotations

import os
import time

from harness import UserError
from harness.base import disk
from harness.base.store import Store
from harness.clients import Event
from harness.memory import STREAMS, place_of

ASKED, DONE, FAILED = "/refresh.asked", "/refresh.done", "/refresh.failed"
PATIENCE_SECONDS = 2.0
ABANDONED_NS = 15 * 10**9


def at_session_end(event: Event) -> None:
    root, folder = place_of(event)
    if root:
        _ask(event, root, folder)


def at_session_start(event: Event) -> None:
    """Start a compaction if events are pending, and wait a moment for one that was under way.

    A backlog alone is not waited for, since a parallel session always has one, unless much hangs on it.
    """
    root, folder = place_of(event)
    if not root:
        return
    if not _is_under_way(folder):
        _ask(event, root, folder)
        if event.source != "compact" and disk.kind(folder + DONE):
            return
    deadline = time.monotonic() + PATIENCE_SECONDS
    while event.source != "resume" and _is_under_way(folder) and time.monotonic() < deadline:
        time.sleep(0.005)


def _is_under_way(folder: str) -> bool:
    return abs(time.time_ns() - disk.modified(folder + ASKED)) < ABANDONED_NS


def _ask(event: Event, root: str, folder: str) -> None:
    latest = max(disk.modified(f"{folder}/events/{name}.jsonl") for name in STREAMS if name != "session-events")
    if not latest or latest < disk.modified(folder + DONE):
        return
    request = f"{os.getpid()} {time.time_ns()}"
    try:
        Store(event.workspace.home).write(folder + ASKED, request.encode())
        event.detach("memory-refresh", root, project=root, request=request)
    except (OSError, UserError):  # the events keep until the next session
        pass
