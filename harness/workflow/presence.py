"""Which sessions are open in a checkout, so that none has its branch switched by another."""

from __future__ import annotations

import json
import time

from harness.base import DAY_NS, disk
from harness.base.store import Store, digest
from harness.clients import Event
from harness.sessions import own_sessions
from harness.workspace import Workspace

FOLDER = "open-sessions"  # in the cache
QUIET_NS = 30 * 60 * 10**9  # a client that was killed reports no end
KEPT_NS = 7 * DAY_NS


def arrive(event: Event) -> None:
    """Note the session, if its commands can tell that it is theirs. Otherwise it would be in its own way."""
    if not event.caller.session or not (event.exports_file or event.caller.client.session_variable):
        return
    store = Store(event.workspace.home)
    disk.remove(*[path for path in _notes(store) if time.time_ns() - _last_active(store, path) > KEPT_NS])
    note = {"root": event.workspace.current_root, "transcript": event.transcript_path}
    store.cache(_key(event.caller.session), json.dumps(note).encode())


def leave(event: Event) -> None:
    disk.remove(_path(Store(event.workspace.home), event.caller.session))


def move(workspace: Workspace, root: str) -> None:
    """The session that runs this command goes on in `root`."""
    store = Store(workspace.home)
    for session in own_sessions(workspace):
        if note := store.record(_path(store, session)):
            store.cache(_key(session), json.dumps({**note, "root": root}).encode())


def has_another_session(workspace: Workspace, root: str) -> bool:
    store = Store(workspace.home)
    own = {_path(store, session) for session in own_sessions(workspace)}
    here = (path for path in _notes(store) if path not in own and store.record(path).get("root") == root)
    return any(time.time_ns() - _last_active(store, path) < QUIET_NS for path in here)


def _key(session: str) -> str:
    return f"{FOLDER}/{digest(session)}"


def _path(store: Store, session: str) -> str:
    return store.path("cache/" + _key(session))


def _notes(store: Store) -> list[str]:
    folder = store.path("cache/" + FOLDER)
    return [f"{folder}/{name}" for name in disk.entries(folder)]


def _last_active(store: Store, path: str) -> int:
    """The transcript grows with every step, so no hook has to keep the note fresh."""
    return max(disk.modified(path), disk.modified(str(store.record(path).get("transcript") or path)))
