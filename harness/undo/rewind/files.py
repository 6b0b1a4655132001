"""What each file and folder would be without the calls. Where somebody has changed a file since, the two are merged."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from harness.base import disk
from harness.base.processes import ProgramError
from harness.undo.contents import is_unreadable, state_of
from harness.undo.databases import JOURNALS, WAL, WAL_INDEX, is_database, owner_by_name
from harness.undo.expiring import must_expire
from harness.undo.journal import states
from harness.undo.placing import is_real_folder
from harness.undo.rewind import wal_databases
from harness.undo.rewind.chains import Link, go_back
from harness.undo.rewind.sources import why_missing
from harness.undo.snapshot_store import Record, SnapshotStore
from harness.workspace.git_commands import Git
from harness.workspace.regenerable import is_always_regenerable

CHANGED_SINCE = "it was changed since, and the two changes cannot be merged"
WRITTEN_SINCE = "a program has written to the database since"


class ConflictError(Exception):
    """A file cannot be taken back. The message says why."""


def state_now(path: str) -> Record:
    """What is at the path, with a hash for a file's content, which is not stored. Nothing is seen through a link."""
    found = disk.status(path) if is_real_folder(disk.parent(path)) else None
    if not found:
        return states.absent()
    if states.kind_of(found) == disk.FOLDER:
        return states.folder(found.st_mode)
    mode = {"mode": found.st_mode & states.MODE_BITS} if states.kind_of(found) == disk.FILE else {}
    return {"state": state_of(path), "stamp": states.stamp(found), **mode}


class FilePlan:
    """`changes` has each path's state now and the one it would get. `conflicts` and `unsaved` say why not, by path.

    With `force`, the earlier state wins a conflict.
    """

    def __init__(self, archive: SnapshotStore, force: bool) -> None:
        self.archive = archive
        self.force = force
        self.changes: dict[str, list[Record]] = {}
        self.conflicts: dict[str, str] = {}
        self.unsaved: dict[str, str] = {}
        self.merged: set[str] = set()
        self._missing: dict[str, str] = {}  # the unsaved files that are gone, by their inode and size

    def add(self, path: str, links: list[Link]) -> None:
        now = state_now(path)
        try:
            target = go_back(now, links, states.is_same, lambda *sides: self._merge(path, *sides))
        except ConflictError as error:
            if not any("setup" in state for link in links for state in link[:2]):  # git's own files simply stay
                self.conflicts[path] = str(error)
            return
        if target is now or states.is_same(now, target):
            return
        if why := why_missing(self.archive.contents, target):
            self.unsaved[path] = why
            if "stamp" in target and not now["state"]:
                self._missing[states.inode_and_size(target["stamp"])] = path
        elif is_unreadable(path) or now["state"] == "other":
            self.conflicts[path] = "what is there now cannot be saved first"
        else:
            self.changes[path] = [now, target]

    def add_database(self, path: str, links: list[Link]) -> bool:
        """Add a database together with its -wal file. Returns False, and adds nothing, if a copy is lacking."""
        contents, members = self.archive.contents, (path, path + WAL)
        now = tuple(self._stored(member, state_now(member)) for member in members)
        sides = [now, *[side for link in links for side in link[:2]]]
        if not all(wal_databases.is_at_hand(contents, state) for side in sides for state in side):
            return False

        def is_same(one: Any, other: Any) -> bool:
            if all(map(states.is_same, one, other)):
                return True
            has_same_mode = one[0].get("mode") == other[0].get("mode")
            return has_same_mode and wal_databases.pages(contents, one) == wal_databases.pages(contents, other)

        def conflict(_: Any, before: Any, __: Any) -> Any:
            if not self.force:
                self.conflicts[path] = WRITTEN_SINCE
            return before

        target = go_back(now, links, is_same, conflict)
        if path not in self.conflicts and not is_same(now, target):
            self.changes.update({member: list(pair) for member, *pair in zip(members, now, target)})
        return True

    def _merge(self, path: str, now: Record, before: Record, after: Record) -> Record:
        """`now` without the change from `before` to `after`."""
        if now["state"] == states.FOLDER == after["state"]:  # only its mode differs
            return now if before["state"] == states.FOLDER else before
        if states.FOLDER in (before["state"], after["state"]) and not any(map(states.is_file, (now, before, after))):
            return now
        try:
            content = self._merged_content(path, now, before, after)
        except ConflictError:
            if self.force:
                return before
            raise
        if not all("mode" in state and states.is_file(state) for state in (now, content)):
            return content
        keeps_mode = now["mode"] != after.get("mode") or "mode" not in before
        return {**self._stored(path, content), "mode": (now if keeps_mode else before)["mode"]}

    def _merged_content(self, path: str, now: Record, before: Record, after: Record) -> Record:
        if states.UNSAVED in (before["state"], after["state"]):
            raise ConflictError(CHANGED_SINCE)
        if now["state"] == after["state"]:
            return before
        if before["state"] in (now["state"], after["state"]):
            return now
        if not all("mode" in state and states.is_file(state) for state in (now, before, after)):
            raise ConflictError(CHANGED_SINCE)
        return self._merged_text(path, self._stored(path, now), before, after)

    def _stored(self, path: str, state: Record) -> Record:
        """The state, with a copy if it is that of the file on the disk."""
        if "stamp" not in state or states.is_stored(state) or state["state"] == states.UNSAVED:
            return state
        return self.archive.contents.keep_file(path, must_expire(self.archive.workspace, path))

    def _merged_text(self, path: str, now: Record, before: Record, after: Record) -> Record:
        copies = [self.archive.contents.path(state) for state in (now, after, before)]
        try:
            text = Git("/").raw("merge-file", "-p", "-q", *copies)
        except ProgramError:
            raise ConflictError(CHANGED_SINCE) from None
        self.merged.add(path)
        secret = any(state.get("secret") for state in (now, before, after))
        return {**self.archive.contents.keep_bytes(text, secret), "mode": now["mode"]}

    def settle(self) -> None:
        """Make the changes fit together, once all are added."""
        self._find_moved()
        for path in list(self.changes):
            self._keep_database_whole(path)
        for path in [path for path, (_, target) in self.changes.items() if target["state"]]:
            self._add_folders_above(path)
        inside: dict[str, set[str]] = defaultdict(set)
        for path in self.changes:
            inside[disk.parent(path)].add(path)
        for path in sorted(self.changes, reverse=True):
            now, target = self.changes[path]
            if now["state"] == states.FOLDER != target["state"]:
                self._empty_folder(path, target, inside[path])

    def _find_moved(self) -> None:
        """Bring back an unsaved file that was only renamed. Its new name is about to go, and is its only copy."""
        for path, (now, _) in list(self.changes.items()):
            if "mode" in now and (old_path := self._missing.pop(states.inode_and_size(now.get("stamp", "")), "")):
                self.changes[old_path] = [states.absent(), self._stored(path, now)]
                del self.unsaved[old_path]

    def _keep_database_whole(self, path: str) -> None:
        """A SQLite file and its journals fit only as they were at one moment, and its `-shm` file is built again."""
        owner = owner_by_name(path)
        target = self.changes.get(owner, [{}, {}])[1]
        if not (is_database(owner) or (states.is_stored(target) and is_database(self.archive.contents.path(target)))):
            return
        for journal in [owner + end for end in JOURNALS if owner in self.changes]:
            if journal not in self.changes and disk.size(journal) and self.changes[owner][0]["state"]:
                self.conflicts[owner] = WRITTEN_SINCE
        if disk.kind(owner + WAL_INDEX):
            self.changes[owner + WAL_INDEX] = [state_now(owner + WAL_INDEX), states.absent()]

    def _add_folders_above(self, path: str) -> None:
        folder = disk.parent(path)
        while folder not in self.changes and not is_real_folder(folder):
            if state_now(folder)["state"]:
                self.conflicts[path] = "what was its folder is now a file or a link"
                return
            self.changes[folder] = [states.absent(), states.folder(0o755)]
            folder = disk.parent(folder)
        if folder in self.changes and states.is_file(self.changes[folder][1]):
            self.conflicts[path] = "its folder would become a file"

    def _empty_folder(self, path: str, target: Record, planned: set[str]) -> None:
        """A folder goes only if nothing but caches would be left in it."""
        inside = planned | {f"{path}/{name}" for name in disk.entries(path)}
        left = [other for other in inside if other not in self.changes or self.changes[other][1]["state"]]
        if all(other not in self.changes and is_always_regenerable(self.archive.workspace, other) for other in left):
            self.changes[path][1] = {**target, "caches": [disk.name(other) for other in left]}
        elif states.is_file(target):
            self.conflicts[path] = "it is now a folder that holds somebody else's files"
        else:
            del self.changes[path]
