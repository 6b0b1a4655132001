"""Keeping memory current: compaction by the rules runs detached, and a new session gives it a moment to finish.

The file ASKED stands while one is under way. It then becomes DONE, whose time says up to when events are compacted.
"""

from __future__ import annotations

import posix
import time

from harness import UserError
from harness.base import disk, quickjson
from harness.base.store import Store
from harness.memory import STREAMS, place_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

ASKED, DONE, FAILED = "/refresh.asked", "/refresh.done", "/refresh.failed"
PATIENCE_SECONDS = 2.0
ABANDONED_NS = 15 * 10**9


def at_session_end(event: Event) -> None:
    root, folder = place_of(event)
    if root:
        _ask(event, root, folder)


def at_session_start(event: Event) -> None:
    """A backlog alone is not waited for, since a parallel session always has one, unless much hangs on it."""
    root, folder = place_of(event)
    if not root:
        return
    if not _is_under_way(folder):
        _ask(event, root, folder)
        if event.text("source") != "compact" and disk.kind(folder + DONE):
            return
    deadline = time.monotonic() + PATIENCE_SECONDS
    while event.text("source") != "resume" and _is_under_way(folder) and time.monotonic() < deadline:
        time.sleep(0.005)


def run(event: Event) -> None:
    """In the detached process."""
    from harness.memory.compact import compact

    root, folder = place_of(event)
    if not root:
        return
    outcome = FAILED
    try:
        compact(event.workspace, root)
        outcome = DONE
    finally:
        if disk.read_text(folder + ASKED) == event.text("request"):  # or a later request is still being served
            posix.rename(folder + ASKED, folder + outcome)


def _is_under_way(folder: str) -> bool:
    return abs(time.time_ns() - disk.modified(folder + ASKED)) < ABANDONED_NS


def _ask(event: Event, root: str, folder: str) -> None:
    latest = max(disk.modified(f"{folder}/events/{name}.jsonl") for name in STREAMS if name != "session-events")
    if not latest or latest < disk.modified(folder + DONE):
        return
    from harness.base.background import detach

    workspace, request = event.workspace, f"{posix.getpid()} {time.time_ns()}"
    env = {"HOME": workspace.home, "PATH": workspace.env.get("PATH", ""), "CLAUDE_PROJECT_DIR": root}
    try:
        Store(workspace.home).write(folder + ASKED, request.encode())
        detach("memory-refresh", env, quickjson.dumps({"cwd": root, "request": request}).encode())
    except (OSError, UserError):  # the events keep until the next session
        pass
