"""A project's `undo/` folder: a JSON file for each snapshot, and contents by hash. It takes no lock."""

from __future__ import annotations

import posix
import time

from harness.base import disk, quickjson
from harness.base.store import Store
from harness.undo.contents import Contents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict

    from harness.workspace import Workspace

    Record = Dict[str, Any]
else:
    Record = dict

WITHOUT_CONTENTS = "cache/without-undo"  # stands for the data folder while undo is off: it gets only names and times
MAX_BYTES = 1 << 28
FIELDS = {
    "id": str,
    "time": int,
    "main": str,
    "roots": (list, str),
    **dict.fromkeys(("files", "staged", "refs"), (list, dict)),
}


def new_id() -> str:
    """A name for a snapshot, a call or a prompt: the local time, and a few random digits."""
    from harness.base import times

    return times.file_stamp() + "-" + posix.urandom(3).hex()


def paths_in(snapshot: Record) -> list[str]:
    staged = [disk.join(entry["root"], entry["name"]) for entry in snapshot["staged"]]
    files = [entry["path"] for entry in snapshot["files"]]
    return list(dict.fromkeys([*files, *staged]))


def outcome_path(snapshot_path: str) -> str:
    """The file that is written when the snapshot's call ends."""
    return snapshot_path.rpartition(".")[0] + ".after"


class SnapshotStore:
    def __init__(self, workspace: Workspace, data_folder: str) -> None:
        self.workspace = workspace
        self.store = Store(workspace.home)
        self.folder = data_folder + "/undo"
        self.contents = Contents(self.store, self.folder)
        self.keeps_contents = data_folder != self.store.path(WITHOUT_CONTENTS)
        self._main_tree: str | None = None

    def add(self, snapshot: Record) -> str:
        """Store a snapshot and return its id. It is written last and in one step, so one that is seen is whole."""
        record = {"id": new_id(), "time": time.time_ns(), "main": self.main_tree(), **snapshot}
        self.store.write(self.path(record["id"]), quickjson.dumps(record).encode())
        self.count_added()
        return str(record["id"])

    def count_added(self) -> None:
        """Add the contents that were stored since the last time to `usage`, by which pruning becomes due."""
        if self.contents.added:
            self.store.append(self.folder + "/usage", str(self.contents.added))
            self.contents.added = 0

    def remove(self, name: str) -> None:
        disk.remove(self.path(name), outcome_path(self.path(name)))

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}.json"

    def main_tree(self) -> str:
        if self._main_tree is None:
            self._main_tree = self.store.record(disk.parent(self.folder) + "/repo.json", root=str).get("root", "")
        return str(self._main_tree)

    def as_moved(self, record: Record) -> Record:
        """The record with its paths as they are now, if the repository has been moved since."""
        was, main = record.get("main", ""), self.main_tree()
        moved: Record = _moved(record, was, main) if main and was not in ("", main) else record
        return moved

    def snapshots(self) -> list[Record]:
        """The snapshots, newest first. If its call was seen to have `ended`, `after` has each file's state then."""
        found = []
        for name in [name for name in self.store.entries(self.folder) if name.endswith(".json")]:
            snapshot = self.store.record(f"{self.folder}/{name}", MAX_BYTES, unsaved=(list, str), **FIELDS)
            if snapshot.keys() >= FIELDS.keys() and "/" not in snapshot["id"]:
                outcome = outcome_path(self.path(snapshot["id"]))
                snapshot.update(after=self.store.record(outcome, MAX_BYTES), ended=bool(disk.kind(outcome)))
                found.append(self.as_moved(snapshot))
        return sorted(found, key=lambda snapshot: -snapshot["time"])


def _moved(value: Any, old: str, new: str) -> Any:
    """A snapshot of a repository that has been moved since, with its paths as they are now."""
    if isinstance(value, dict):
        return {_moved(key, old, new): _moved(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_moved(item, old, new) for item in value]
    return new + value[len(old) :] if isinstance(value, str) and disk.within(value, old) else value
