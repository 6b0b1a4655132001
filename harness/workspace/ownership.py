"""Which stored folder belongs to a repository that is new, has moved, or has taken the path of another.

A folder is renamed, never merged or deleted. This module is on the diet: a project with no folder yet comes here on
every call.
"""

from __future__ import annotations

import posix
import time

from harness import UserError
from harness.base import DAY_NS, disk, quickjson
from harness.base.store import DATA, PROTECTED, Store, digest
from harness.workspace.projects import ASIDE, RECORD, Project, creation_times, first_creation_time, note_trust_changed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict

    Record = Dict[str, Any]

SHAPES = {"git_dir": str, "creation_times": (list, int), "commits": (list, str), "origin": str}
HISTORY_DEPTH = 1000  # git needs seconds to reach the first commit of a large repository
KEPT_COMMITS = 40
RENEWED_NS = DAY_NS
LOCK_SECONDS = 1.0


class GitUnavailable(Exception):
    """Git did not say whether the repository has the commits of a record."""


class Claim:
    """One project's claim to a folder in DATA or PROTECTED."""

    def __init__(self, project: Project, area: str) -> None:
        self.project = project
        self.area = area
        self.store = Store(project.workspace.home)
        self.usual = project.usual_folder(area)
        self.creation_times = creation_times(project.git_dir)
        # Where the project's files go while another's folder has the usual name and cannot be set aside.
        self.provisional = self.usual + ASIDE + digest(str(first_creation_time(project.git_dir)))

    def settle(self, create: bool) -> str:
        """Return the project's folder, after giving it the usual name and a current record if that can be done."""
        if not try_upgrade(self.store):
            return self._in_format_1()
        try:
            found = self._find()
        except GitUnavailable:
            return self._provisional_folder(create)
        if not found and not create and not disk.kind(self.usual):
            return self.usual
        return self._take_if_possible(found, create)

    def _provisional_folder(self, create: bool) -> str:
        if create and not disk.kind(self.provisional + RECORD):
            self._write_record(self.provisional)
        return self.provisional

    def _take_if_possible(self, found: str, create: bool) -> str:
        try:
            return self._take()
        except GitUnavailable:
            return self.provisional
        except (OSError, UserError):  # a sandbox, a full disk or a newer format: reading still works
            if create and not found:
                raise
            return found or self.provisional

    def _in_format_1(self) -> str:
        """The folder to read while the store cannot be upgraded. Format 1 kept everything in DATA."""
        folder = self.project.usual_folder(DATA)
        times = self.store.record(folder + RECORD, birthmarks=(list, int)).get("birthmarks", [])
        is_own = not self.project.git_dir or share_a_time(times, self.creation_times)
        return folder if is_own or self.area == DATA else self.usual

    def _find(self) -> str:
        """The folder that is the project's, under whatever name; empty if it has none."""
        if not self.project.git_dir:
            return self.usual if disk.kind(self.usual) else ""
        records = self._records()
        own = [folder for folder, record in records.items() if self._is_same_repository(folder, record)]
        with_history = [folder for folder in own if records[folder].get("commits")]
        # One that was recorded with no history may since have fetched that of the repository that was here before.
        return "".join(with_history[:1]) or self._of_earlier_clone(records, own) or "".join(own[:1])

    def _of_earlier_clone(self, records: dict[str, Record], own: list[str]) -> str:
        """The folder of a clone of the same project that was at this path before, if there is one."""
        earlier = [folder for folder in records if folder not in own and folder.startswith(self.usual)]
        try:
            return next((folder for folder in earlier if self._is_same_project(records[folder])), "")
        except GitUnavailable:
            if self.usual not in own:
                raise
            return ""

    def _records(self) -> dict[str, Record]:
        """By folder: the usual one first, then the others from the latest."""
        folders = sorted(disk.subfolders(self.store.path(self.area)), key=disk.modified, reverse=True)
        folders.sort(key=lambda folder: folder != self.usual)
        return {folder: self.store.record(folder + RECORD, **SHAPES) for folder in folders}

    def _is_same_repository(self, folder: str, record: Record) -> bool:
        """Whether the record is of this very repository, here or at a path that it has left. A copy is another."""
        times, before = record.get("creation_times"), disk.join("/", record.get("git_dir", ""))
        if times is None:  # a lost record must not cost the data, nor hand on a grant
            return folder == self.usual and self.area == DATA
        if not share_a_time(times, self.creation_times):
            return False
        # The old path may still lead here: by a symlink, or because only its letter case has changed.
        is_here = folder == self.usual or self.project.workspace.real(before) == self.project.git_dir
        return is_here or not share_a_time(times, creation_times(before))

    def _is_same_project(self, record: Record) -> bool:
        """Whether the record is of another clone. Data needs one sign of that; grants and trust need both."""
        if record.get("unknown_history"):
            return self.area == DATA
        origin = self._origin()
        if origin and record.get("origin"):
            if self.area == DATA and origin == record["origin"]:  # also a shallow clone, or one of a rewritten history
                return True
            if self.area == PROTECTED and origin != record["origin"]:  # a fork, or another child of one template
                return False
        commits = [commit for commit in record.get("commits", []) if commit.isalnum()]
        # With --missing, a partial clone does not ask its server for them.
        options = ("--no-walk", "--ignore-missing", "--missing=allow-any")
        return bool(commits and self._git("rev-list", *options, *commits, "--").strip())

    def _git(self, *args: str) -> str:
        answer = self.project.repository.git(*args) if self.project.repository else ""
        if answer is None:
            raise GitUnavailable
        return answer

    def _origin(self) -> str:
        """A digest of the remote's address, the same over SSH and HTTPS. The address itself may hold a password."""
        url = self._git("config", "--local", "--default", "", "--get", "remote.origin.url").strip()
        address = url.rpartition("://")[2].rpartition("@")[2].replace(":", "/").rstrip("/")
        return address and digest(address[:-4].rstrip("/") if address.endswith(".git") else address)

    def _history(self, old: Record) -> Record:
        """Commits from the newest to far back, and the origin: what a later clone is known by."""
        commits, origin = old.get("commits", []), old.get("origin", "")
        try:
            depth = f"--max-count={HISTORY_DEPTH}"
            listed = self._git("rev-list", depth, "--ignore-missing", "HEAD", "--branches", "--").split()
            spread = [commit for age, commit in enumerate(listed) if age & (age - 1) == 0]  # 0, 1, 2, 4, 8…
            commits = list(dict.fromkeys([*listed[-1:], *spread, *commits]))[:KEPT_COMMITS]
            origin = self._origin() or origin
        except GitUnavailable:  # the next session's start tries again
            pass
        return {"commits": commits, "origin": origin}

    def _write_record(self, folder: str) -> None:
        project = self.project
        record = {
            "stamp": project.stamp,  # first, for `is_recorded_in`
            "root": project.main_tree,
            "git_dir": project.git_dir,
            "creation_times": self.creation_times,
            **self._history(self.store.record(folder + RECORD, **SHAPES)),
        }
        self.store.write(folder + RECORD, quickjson.dumps(record).encode() + b"\n")

    def _take(self) -> str:
        """Put the project's folder under the usual name. After a kill between two steps, the next call goes on."""
        if self.store.read_only:
            raise UserError("This command changes nothing.")
        self.store.check_format()
        self._history({})  # git's answers are remembered, so nobody waits for them at the lock
        from harness.base.lock import Lock

        with Lock(self.store.folder(self.area), LOCK_SECONDS):
            found = self._find()  # again: a parallel call may have been first
            if found:
                self._write_record(found)
            if found != self.usual:
                self._replace_usual(found)
            if self.area == PROTECTED:
                note_trust_changed(self.store)
        return self.usual

    def _replace_usual(self, found: str) -> None:
        if disk.kind(self.usual):
            posix.rename(self.usual, self.usual + ASIDE + posix.urandom(4).hex())
        if found:
            posix.rename(found, self.usual)
        else:
            self._write_record(self.usual)


def share_a_time(times: list[int], others: list[int]) -> bool:
    """Whether two lists of creation times are one repository's. `git gc` changes one time, and new hooks another."""
    return any(moment and moment == other for moment, other in zip(times, others))


def renew(project: Project) -> None:
    """Make the store's folders, and record the project's latest commits once a day."""
    store = Store(project.workspace.home)
    try:
        try_upgrade(store)
        store.make_folders()
        for area in (DATA, PROTECTED):
            folder = project.usual_folder(area)
            is_old = time.time_ns() - disk.modified(folder + RECORD) > RENEWED_NS
            lacks_history = project.git_dir and not store.record(folder + RECORD).get("commits")
            if is_old or lacks_history or not project.is_recorded_in(folder):
                Claim(project, area).settle(create=False)
    except (OSError, UserError):  # the doctor reports a store that cannot be written
        pass


def try_upgrade(store: Store) -> bool:
    """Bring a store of format 1 up to date. Returns False if it has to stay as it is."""
    if store.format() == 1 and not store.read_only:
        from harness.workspace.migration import to_format_2

        try:
            to_format_2(store)
        except OSError:  # a full disk, or a sandbox
            return False
    return store.format() != 1
