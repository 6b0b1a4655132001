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

FIELDS = {
    "id": str,
    "time": int,
    "main": str,
    "roots": (list, str),
    **dict.fromkeys(("files", "staged", "refs"), (list, dict)),
}


def paths_in(snapshot: Record) -> list[str]:
    staged = [disk.join(entry["root"], entry["name"]) for entry in snapshot["staged"]]
    return list(dict.fromkeys([*[entry["path"] for entry in snapshot["files"]], *staged]))


def outcome_path(snapshot_path: str) -> str:
    """The file that is written when the snapshot's call ends."""
    return snapshot_path.rpartition(".")[0] + ".after"


class SnapshotStore:
    def __init__(self, workspace: Workspace, data_folder: str) -> None:
        self.workspace = workspace
        self.store = Store(workspace.home)
        self.folder = data_folder + "/undo"
        self.contents = Contents(self.store, self.folder)

    def add(self, snapshot: Record) -> str:
        """Store a snapshot and return its id. It is written last and in one step, so one that is seen is whole."""
        now = time.time_ns()
        name = time.strftime("%Y%m%d-%H%M%S", time.localtime(now // 10**9)) + "-" + posix.urandom(3).hex()
        record = {"id": name, "time": now, "main": self._main_tree(), **snapshot}
        self.store.write(self.path(name), quickjson.dumps(record).encode())
        self.store.append(self.folder + "/usage", str(self.contents.added))
        self.contents.added = 0
        return name

    def remove(self, name: str) -> None:
        disk.remove(self.path(name), outcome_path(self.path(name)))

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}.json"

    def _main_tree(self) -> str:
        return str(self.store.record(disk.parent(self.folder) + "/repo.json", root=str).get("root", ""))

    def snapshots(self) -> list[Record]:
        """The snapshots, newest first. If its call was seen to have `ended`, `after` has each file's state then."""
        found = []
        main = self._main_tree()
        for name in self.store.entries(self.folder):
            snapshot = (
                self.store.record(f"{self.folder}/{name}", unsaved=(list, str), **FIELDS)
                if name.endswith(".json")
                else {}
            )
            if snapshot.keys() >= FIELDS.keys() and "/" not in snapshot["id"]:
                outcome = outcome_path(self.path(snapshot["id"]))
                snapshot.update(after=self.store.record(outcome), ended=bool(disk.kind(outcome)))
                has_moved = main and snapshot["main"] not in ("", main)
                found.append(_moved(snapshot, snapshot["main"], main) if has_moved else snapshot)
        return sorted(found, key=lambda snapshot: -snapshot["time"])


def _moved(value: Any, old: str, new: str) -> Any:
    """A snapshot of a repository that has been moved since, with its paths as they are now."""
    if isinstance(value, dict):
        return {_moved(key, old, new): _moved(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_moved(item, old, new) for item in value]
    return new + value[len(old) :] if isinstance(value, str) and disk.within(value, old) else value
