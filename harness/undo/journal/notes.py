"""The note of a call that is running: how things stood before it. The hook after the call removes it.

It has the call's `id`, `start`, `session` and `command`, the undo `folder` with its copies, a checkpoint for each of
its `trees`, and the state of its single `files`. The copies of `guessed` files are kept beside the note until then.
For an edit, `command` is only the tool, and `file` is what it was given.
"""

from __future__ import annotations

import posix

from harness.base import disk, quickjson
from harness.base.store import Store, digest
from harness.undo.call_keys import OPEN_CALLS
from harness.undo.contents import OBJECTS, SECRETS, Contents
from harness.undo.journal import states

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.undo.snapshot_store import Record, SnapshotStore

MAX_BYTES = 1 << 30
SHAPES = {"id": str, "start": int, "session": str, "command": str, "folder": str, "roots": (list, str)}
PARTS = {"trees": (dict, dict), "files": (dict, dict), "guessed": (dict, dict)}
SEEN = ".seen"  # marks a note that was compared with the disk soon after its call


def write(store: Store, path: str, note: Record) -> None:
    disk.remove(path, path + SEEN)  # a rename over a file makes some disks write it out at once
    store.write(path, quickjson.dumps(note).encode())


def read(store: Store, path: str) -> Record:
    """The note; empty if it is gone or damaged."""
    note = store.record(path, MAX_BYTES, **SHAPES, **PARTS)
    return note if note.keys() >= {*SHAPES, *PARTS} else {}


def paths(store: Store, session: str | None = None) -> list[str]:
    """The notes of one session, or of all."""
    start = "" if session is None else digest(session)
    names = [name for name in disk.entries(store.path(OPEN_CALLS)) if name.startswith(start) and "." not in name]
    return [store.path(f"{OPEN_CALLS}/{name}") for name in names]


def guessed_contents(store: Store, path: str) -> Contents:
    return Contents(store, path + ".copies")


def keep_guessed(archive: SnapshotStore, path: str, state: Record) -> None:
    """Move the copy of a guessed file, which the call did change, to the project's contents."""
    if states.is_stored(state):
        archive.contents.adopt(guessed_contents(archive.store, path), state)


def remove(path: str) -> None:
    copies = path + ".copies"
    for folder in (f"{copies}/{OBJECTS}", f"{copies}/{SECRETS}", copies) if disk.kind(copies) else ():
        disk.remove(*[f"{folder}/{name}" for name in disk.entries(folder)])
        try:
            posix.rmdir(folder)
        except OSError:  # it had no such copy, or a repeated hook was first
            pass
    disk.remove(path, path + SEEN)
