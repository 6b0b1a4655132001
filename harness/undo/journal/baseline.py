"""The files of a work tree that were as one commit has them, at one moment. Git can give them back, so none is copied.

A private copy of the index goes with it, against which `git diff-files` finds the ones that were touched since.
"""

from __future__ import annotations

import marshal
import posix
import time

from harness.base import DAY_NS, HOUR_NS, disk
from harness.undo import journal
from harness.undo.journal import states
from harness.undo.journal.tree import folder_of, name_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from harness.undo.journal.tree import Tree
    from harness.undo.journal.watching import Watch

CACHE = "cache/baselines"
FEW = 200  # tracked files, up to which we look at all of them sooner than git starts
MANY = 300  # touched files, past which git is quicker to look at all of them than we are
KEPT_NS = 3 * HOUR_NS  # after its last use, for calls that are still running with an older one
YOUNG_NS = 2 * 10**9  # git may compare only whole seconds, and so miss a second change within one
FAR_AHEAD_NS = DAY_NS
MAX_BYTES = 1 << 30
DIFF_FILES = ("diff-files", "--name-only", "-z", "--ignore-submodules")


class Baseline:
    """`folders` has each folder's stamp, mode and output folder, as a checkpoint does.

    `young` has the stamps of the files that had only just changed. `tables` has each folder's files, packed.
    """

    def __init__(self, tree: Tree, name: str, fields: dict[str, Any]) -> None:
        self.tree = tree
        self.name = name
        self.commit: str = fields.get("commit", "")
        self.identity: str = fields.get("identity", "")
        self.time: int = fields.get("time", 0)
        self.count: int = fields.get("count", 0)
        self.has_links: bool = fields.get("has_links", False)
        self.folders: dict[str, list[Any]] = fields.get("folders", {})
        self.young: bytes = fields.get("young", b"")
        self.tables: dict[str, bytes] = fields.get("tables", {})
        self.quiet_folders: dict[str, tuple[str, int]] = {}  # a watch lends its own, which outlast the call
        self._unpacked: dict[str, dict[str, tuple[int, int, int]]] = {}
        self._index = {"GIT_INDEX_FILE": _path(tree, name + ".index")}

    def files_in(self, folder: str) -> dict[str, tuple[int, int, int]]:
        """The mode, with its type, the size and the inode of each file in the folder."""
        if folder not in self._unpacked:
            self._unpacked[folder] = marshal.loads(self.tables[folder]) if folder in self.tables else {}
        return self._unpacked[folder]

    def file(self, name: str) -> tuple[int, int] | None:
        """A file's mode and size; None if the baseline does not have it."""
        folder, _, leaf = name.rpartition("/")
        facts = self.files_in(folder).get(leaf)
        return facts and (facts[0], facts[1])

    def folder_now(self, name: str) -> tuple[str, int] | None:
        """A folder's stamp and mode on the disk; None if it is no folder."""
        if name in self.quiet_folders:
            return self.quiet_folders[name]
        found = disk.status(self.tree.path(name))
        if not found or states.kind_of(found) != disk.FOLDER:
            return None
        stamp, mode = states.stamp(found), found.st_mode & states.MODE_BITS
        if name in self.folders and states.DOUBTFUL not in stamp:
            self.quiet_folders[name] = stamp, mode
        return stamp, mode

    def all_names(self) -> list[str]:
        return [name_in(folder, leaf) for folder in self.tables for leaf in self.files_in(folder)]

    def touched(self, is_young: bool, meanwhile: Callable[[], None]) -> list[str]:
        """The tracked files that may have changed since. `meanwhile` is called while git looks, if it does."""
        if self.count > FEW and journal.is_resident:
            return journal.watches().touched(self, lambda: self._look_at_all(is_young, meanwhile))
        return self._look_at_all(is_young, meanwhile)

    def _look_at_all(self, is_young: bool, meanwhile: Callable[[], None]) -> list[str]:
        is_for_git = self.count > FEW and self.tree.repository and disk.kind(self._index["GIT_INDEX_FILE"])
        listed = self.tree.git(*DIFF_FILES, variables=self._index, meanwhile=meanwhile) if is_for_git else None
        touched = list(filter(self._has_changed, self.all_names())) if listed is None else listed.split("\0")[:-1]
        return touched + self._touched_young() if is_young else touched

    def _has_changed(self, name: str) -> bool:
        found = disk.status(self.tree.path(name))
        folder, _, leaf = name.rpartition("/")
        return not found or found.st_ctime_ns >= self.time or _facts(found) != self.files_in(folder)[leaf]

    def _touched_young(self) -> list[str]:
        stamps: dict[str, str] = marshal.loads(self.young) if self.young else {}
        now = {name: states.stamp(disk.status(self.tree.path(name))) for name in stamps}
        return [name for name, stamp in stamps.items() if not states.is_unchanged(stamp, now[name])]


def _facts(found: posix.stat_result) -> tuple[int, int, int]:
    return found.st_mode, found.st_size, found.st_ino


def _path(tree: Tree, name: str) -> str:
    return tree.archive.store.path(f"{CACHE}/{tree.key}/{name}")


def load(tree: Tree, name: str) -> Baseline | None:
    """The baseline of that name; None if it is gone or damaged."""
    path = _path(tree, disk.name(name))
    try:
        fields = marshal.loads(disk.read_bytes(path, MAX_BYTES))
        posix.utime(path)
    except (EOFError, ValueError, TypeError, OSError):
        return None
    return Baseline(tree, name, fields) if isinstance(fields, dict) else None


def make(tree: Tree, commit: str, staged: list[str], replaced: str) -> tuple[Baseline, list[str]]:
    """A new baseline, and the tracked files that have to be looked at by name. `staged` differ from the commit."""
    name, store = posix.urandom(6).hex(), tree.archive.store
    survey = _Survey(tree, name)
    dirty = survey.ask_git(commit, _path(tree, name + ".index"), staged) if commit else []
    fields = {"commit": commit, "identity": tree.identity, **survey.packed()}
    if survey.watch:  # the survey was its full look
        survey.watch.touched = {*dirty, *[young for young, stamp in survey.young.items() if states.DOUBTFUL in stamp]}
    store.write(_path(tree, name), marshal.dumps(fields))
    remove_unused(_path(tree, ""), time.time_ns() - KEPT_NS, spared=replaced)
    return Baseline(tree, name, fields), dirty


def remove_unused(folder: str, moment: int, spared: str = "") -> None:
    """Remove a work tree's baselines that were last used before the moment, with their indexes."""
    for name in {entry.partition(".")[0] for entry in disk.entries(folder)} - {spared, ""}:
        found = disk.status(f"{folder}/{name}") or disk.status(f"{folder}/{name}.index")
        if found and found.st_ctime_ns < moment:
            disk.remove(f"{folder}/{name}", f"{folder}/{name}.index")


class _Survey:
    """Looks at each tracked file once, for what git does not keep: its exact mode, and its size on the disk."""

    def __init__(self, tree: Tree, name: str) -> None:
        self.tree = tree
        self.name = name
        self.watch: Watch | None = None
        self.time = time.time_ns()
        self.files: dict[str, dict[str, tuple[int, int, int]]] = {}
        self.folders: dict[str, list[Any]] = {}
        self.young: dict[str, str] = {}
        self.has_links = False

    @property
    def count(self) -> int:
        return sum(map(len, self.files.values()))

    def ask_git(self, commit: str, index: str, staged: list[str]) -> list[str]:
        """Survey the files that are as `commit` has them. Returns the others, and those that git takes for touched."""
        tree, variables = self.tree, {"GIT_INDEX_FILE": index}
        self._copy_index(index)
        entries = tree.names("ls-files", "-v", "-z", variables=variables)
        marked = [entry[2:] for entry in entries if entry[0] != "H"]  # in conflict, or hidden from `git status`
        touched = tree.git(*DIFF_FILES, variables=variables, meanwhile=lambda: self._look_at(entries))
        if touched and touched.count("\0") > MANY:
            tree.git("update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh", variables=variables)
            touched = tree.git(*DIFF_FILES, variables=variables)
        if touched is None:
            self.files.clear()
            return []
        self._date_ahead(index)
        names = touched.split("\0")[:-1]
        intact = tree.held_by([commit], {name: tree.path(name) for name in names})
        for name in {*marked, *staged, *names} - intact:
            self.files.get(folder_of(name), {}).pop(name.rpartition("/")[2], None)
            self.young.pop(name, None)
        return [*marked, *staged, *names]

    def _copy_index(self, index: str) -> None:
        """The copy keeps its time, by which git knows the files that it has to compare by content."""
        source = self.tree.repository.git_dir + "/index" if self.tree.repository else ""
        moment = disk.modified(source)
        self.tree.archive.store.write(index, disk.read_bytes(source, MAX_BYTES))
        posix.utime(index, ns=(moment, moment))

    def _date_ahead(self, index: str) -> None:
        """Spare git from comparing those files again on each call. They are young, and we watch them ourselves."""
        moment = time.time_ns() + FAR_AHEAD_NS
        posix.utime(index, ns=(moment, moment))

    def _look_at(self, entries: list[str]) -> None:
        leaves: dict[str, list[str]] = {}
        for entry in entries:
            folder, _, leaf = entry[2:].rpartition("/")
            leaves.setdefault(folder, []).append(leaf)
        present = [folder for folder in leaves if self._add_folder(folder)]
        if journal.is_resident and len(entries) > FEW:  # first, so that no change can fall between the two
            self.watch = journal.watches().begin(self.tree, self.name, self.folders)
        for folder in present:
            self._add_files(folder, leaves[folder])

    def _add_folder(self, folder: str) -> bool:
        """Add the folder and those above it. Returns whether they all are folders, and not links."""
        if folder not in self.folders and (not folder or self._add_folder(folder_of(folder))):
            found = disk.status(self.tree.path(folder))
            if found and states.kind_of(found) == disk.FOLDER:
                self.folders[folder] = [states.stamp(found), found.st_mode & states.MODE_BITS, ""]
        return folder in self.folders

    def _add_files(self, folder: str, leaves: list[str]) -> None:
        files, start, young_from = self.files.setdefault(folder, {}), self.tree.path(folder) + "/", self.time - YOUNG_NS
        for leaf in leaves:
            try:
                found = posix.lstat(start + leaf)
            except OSError:
                continue
            if found.st_mode & disk.TYPE_BITS != disk.FOLDER:
                files[leaf] = _facts(found)
                self.has_links |= found.st_nlink > 1
                if found.st_ctime_ns > young_from:
                    doubt = states.DOUBTFUL if found.st_ctime_ns > self.time else ""
                    self.young[name_in(folder, leaf)] = doubt + states.stamp(found)

    def packed(self) -> dict[str, Any]:
        """The fields of the baseline. A folder that holds anything else loses its stamp, so that it gets listed."""
        known = {folder: set(self.files.get(folder, ())) for folder in self.folders}
        for folder in filter(None, self.folders):
            known[folder_of(folder)].add(folder.rpartition("/")[2])
        for folder, facts in self.folders.items():
            if not known[folder].issuperset(disk.entries(self.tree.path(folder))):
                facts[0] = ""
        return {
            "time": self.time,
            "count": self.count,
            "has_links": self.has_links,
            "folders": self.folders,
            "young": marshal.dumps(self.young) if self.young else b"",
            "tables": {folder: marshal.dumps(files) for folder, files in self.files.items() if files},
        }
