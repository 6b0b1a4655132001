"""In the resident helper on Linux, the kernel says which tracked files were touched, which spares a look at them all.

It is only a cache of `Baseline.touched` and `.folder_now`. Any doubt, and each new prompt, means the full look again.
"""

from __future__ import annotations

from harness.base import disk, inotify
from harness.undo.journal.tree import folder_of, name_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Callable

    from harness.undo.journal.baseline import Baseline
    from harness.undo.journal.tree import Tree

MAX_TREES = 8
SHARE_OF_WATCHES = 4  # we take at most a quarter: editors and dev servers need the rest
MAX_NAMES = 20_000


class Watch:
    """The folders of one baseline. `touched` is None until a full look has been taken with all of them watched.

    `quiet_folders` has the stamp and mode of those of which no notice has told since they were looked at.
    """

    def __init__(self, name: str, root: str) -> None:
        self.name = name
        self.root_inode = _inode(root)
        self.quiet_folders: dict[str, tuple[str, int]] = {}
        self.notices = inotify.Notices()
        self.folders: dict[int, str] = {}
        self.touched: set[str] | None = None

    def add_folders(self, tree: Tree, folders: Collection[str]) -> None:
        """Each comes after the one that it is in. One behind a link is left out: it would take its twin's notices."""
        reached = {""}
        for folder in folders:
            try:
                if folder_of(folder) in reached:
                    self.folders[self.notices.watch(tree.path(folder))] = folder
                    reached.add(folder)
            except (FileNotFoundError, NotADirectoryError):  # if it comes back, that shows in the folder above
                pass

    def catch_up(self, baseline: Baseline) -> bool:
        """Add the names that notices tell of. Returns False if they may not tell all."""
        if baseline.has_links or _inode(baseline.tree.root) != self.root_inode:  # no notice tells of a move above
            return False
        names = set()
        for number, what, leaf in self.notices.read():
            if what & inotify.LOST_TRACK:
                return False
            self.quiet_folders.pop(self.folders[number], None)
            if leaf:
                names.add(name_in(self.folders[number], leaf))
        if len(names) > MAX_NAMES or not names.isdisjoint(baseline.folders):
            return False
        # A write through another of a file's names is noticed under that name alone.
        statuses = [disk.status(baseline.tree.path(name)) for name in names]
        if any(found and found.st_nlink > 1 and found.st_mode & disk.TYPE_BITS == disk.FILE for found in statuses):
            baseline.has_links = True
            return False
        if self.touched is not None:
            self.touched.update(filter(baseline.file, names))
        return True


def _inode(path: str) -> int:
    found = disk.status(path)
    return found.st_ino if found else 0


class Watches:
    def __init__(self) -> None:
        self.by_root: dict[str, Watch] = {}
        self.unwatched: set[str] = set()  # baselines that cannot be watched

    def distrust(self) -> None:
        for watch in self.by_root.values():
            watch.touched = None
            watch.quiet_folders.clear()

    def touched(self, baseline: Baseline, full_look: Callable[[], list[str]]) -> list[str]:
        watch = self._current(baseline)
        if not watch:
            return full_look()
        baseline.quiet_folders = watch.quiet_folders
        if watch.touched is None:
            watch.touched = set(full_look())
        return list(watch.touched)

    def _current(self, baseline: Baseline) -> Watch | None:
        """The tree's watch, brought up to date or begun again; None where there can be none."""
        root = baseline.tree.root
        watch = self.by_root.pop(root, None)
        if watch and not (watch.name == baseline.name and watch.catch_up(baseline)):
            watch.notices.close()
            watch = None
        if watch:
            self.by_root[root] = watch
        elif not (baseline.has_links or baseline.name in self.unwatched):
            watch = self.begin(baseline.tree, baseline.name, baseline.folders)
        if not watch:
            self.unwatched.add(baseline.name)
        return watch

    def begin(self, tree: Tree, name: str, folders: Collection[str]) -> Watch | None:
        """Watch the folders for the baseline of that name, in place of an earlier one; None where that cannot be."""
        for root in {tree.root, *list(self.by_root)[: 1 - MAX_TREES]} & self.by_root.keys():
            self.by_root.pop(root).notices.close()
        watch = None
        try:
            used = len(folders) + sum(len(other.folders) for other in self.by_root.values())
            if used * SHARE_OF_WATCHES <= inotify.most_watches() and inotify.is_local(tree.root):
                watch = Watch(name, tree.root)
                watch.add_folders(tree, folders)
                self.by_root[tree.root] = watch
        except OSError:  # the user's programs have taken all watches, or a folder cannot be read
            if watch:
                watch.notices.close()
            return None
        return watch
