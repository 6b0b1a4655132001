"""From store format 1 to 2: what loosens the guard leaves `projects/`, which sandboxed commands may now write.

Every step can be repeated, and the file `format` changes last. So a run that was killed is finished by the next one,
and nothing that turns up in the old places afterwards is ever read.
"""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from harness.base import disk
from harness.base.atomic import write_atomic
from harness.base.lock import Lock
from harness.base.store import DATA, PROTECTED, Store
from harness.workspace.ownership import share_a_time
from harness.workspace.projects import RECORD, creation_times

MOVED = ("grants", "trusted", "approved-plans", "synced-")  # how their names start


def to_format_2(store: Store) -> None:
    with Lock(store.root):
        if store.format() != 1:  # a parallel call was first
            return
        for name in disk.entries(store.path(DATA)):
            _split(store, store.path(f"{DATA}/{name}"), store.path(f"{PROTECTED}/{name}"))
        write_atomic(Path(store.path("format")), b"2\n")


def _split(store: Store, data: str, protected: str) -> None:
    old = store.record(data + RECORD, root=str, git_dir=str, birthmarks=(list, int))
    record = _converted(store, data, old) if "birthmarks" in old else old
    text = json.dumps(record).encode() + b"\n"
    if record != old:  # before anything else changes the times that it goes by
        write_atomic(Path(data + RECORD), text, 0o600)
    names = [name for name in disk.entries(data) if name.startswith(MOVED)]
    if names:
        write_atomic(Path(store.folder(protected) + RECORD), text, 0o600)
    for name in names:
        _move(f"{data}/{name}", f"{protected}/{name}")


def _move(source: str, target: str) -> None:
    """Rename a file or folder. A folder that is at the target already keeps its other files."""
    if disk.kind(source) == disk.kind(target) == disk.FOLDER:
        for name in os.listdir(source):
            os.replace(f"{source}/{name}", f"{target}/{name}")
        os.rmdir(source)
    else:
        os.replace(source, target)


def _converted(store: Store, data: str, old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 never renewed a record. A repository that was at the path while the data was written is its owner."""
    times, present = old["birthmarks"], creation_times(old.get("git_dir", ""))
    if any(present) and not share_a_time(times, present) and min(filter(None, present)) <= _last_written(data):
        times = present
    commit = store.record(data + "/session.json", commit=str).get("commit")
    history = {"commits": [commit]} if commit else {"unknown_history": True}
    return {"root": old.get("root", ""), "git_dir": old.get("git_dir", ""), "creation_times": times, **history}


def _last_written(data: str) -> int:
    files = [path for pattern in ("[!.]*", "*/*") for path in Path(data).glob(pattern) if path.is_file()]
    return max((disk.modified(str(path)) for path in files), default=0)
