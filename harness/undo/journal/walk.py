"""Find the files and folders that a baseline lacks. Only folders whose names have changed are listed again."""

from __future__ import annotations

import posix

from harness.base import disk
from harness.undo.databases import WAL_INDEX, is_database
from harness.undo.journal import states
from harness.undo.journal.tree import folder_of, is_in_any, name_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.undo.journal.baseline import Baseline
    from harness.undo.snapshot_store import Record

MAX_FILES = 10_000  # and folders, beside those of the baseline
MAX_NESTED = 50
HISTORIES = (".git", ".jj")  # never files to put back: a rewind would erase jj's own log of operations
# Why a name is left out.
OUTPUT, CROWDED, NESTED, WORKTREE = "output", "crowded", "nested", "worktree"
UNREADABLE = "it cannot be read"  # or once it can, its files would seem new, and a rewind would remove them


class Find:
    """What lies at and below one name that is new."""

    def __init__(self) -> None:
        self.files: list[str] = []
        self.folders: dict[str, list[Any]] = {}
        self.left_out: dict[str, str] = {}
        self.size = 0


class Walk:
    """Brings an earlier checkpoint's `folders` and `left_out` up to date, and finds the `new_files`.

    A folder has its stamp, its mode, and the name of the ignored output folder that it is in, if any.
    """

    def __init__(self, baseline: Baseline, earlier: Record) -> None:
        self.baseline = baseline
        self.tree = baseline.tree
        self.known_files = earlier["files"]
        self.known_folders = {"": ["", 0, ""], **baseline.folders, **earlier["folders"]}
        self.left_out: dict[str, str] = dict(earlier["left_out"])
        self.folders: dict[str, list[Any]] = {}
        self.new_files: list[str] = []
        self._changed: list[str] | None = None

    def look_at_folders(self) -> None:
        """Find the known folders that are still there, and those to list again. It starts no program."""
        self._changed = []
        for name, facts in self.known_folders.items():  # each comes after the one that it is in
            is_reached = facts and (not name or folder_of(name) in self.folders)
            found = self.baseline.folder_now(name) if is_reached else None
            if not found:
                continue
            stamp, mode = found
            self.folders[name] = [stamp, mode, facts[2]]
            if not states.is_unchanged(facts[0], stamp):
                self._changed.append(name)

    def finish(self) -> None:
        if self._changed is None:
            self.look_at_folders()
        listed = {*(self._changed or ()), *self._former_repositories(), *self._opened()}
        listed -= self._leave_out_filled(listed)
        crowded = {name for name, why in self.left_out.items() if why == CROWDED and disk.kind(self.tree.path(name))}
        self.left_out = {
            name: why
            for name, why in self.left_out.items()
            if folder_of(name) in self.folders and (folder_of(name) not in listed or name in crowded)
        }
        new = [name for folder in listed if folder in self.folders for name in self._unknown_in(folder)]
        self._admit(self._explore(new))

    def _former_repositories(self) -> list[str]:
        """The folders that hold a nested repository which has lost its `.git`."""
        nested = [name for name, why in self.left_out.items() if why in (NESTED, WORKTREE)]
        return [folder_of(name) for name in nested if not disk.kind(self.tree.path(name + "/.git"))]

    def _opened(self) -> list[str]:
        """The folders that hold one which can be read now."""
        closed = [name for name, why in self.left_out.items() if why == UNREADABLE]
        return [folder_of(name) for name in closed if _can_list(self.tree.path(name))]

    def _leave_out_filled(self, listed: set[str]) -> set[str]:
        """Drop the folders that a tool has filled since they were first seen, as it does a virtual environment."""
        from harness.workspace.regenerable import is_output

        filled = {name for name in listed if name and name not in self.baseline.folders and name in self.folders}
        filled = {name for name in filled if is_output(self.tree.path(name), ignored=False)}
        if filled:
            self.folders = {name: facts for name, facts in self.folders.items() if not is_in_any(name, filled)}
            listed.update(map(folder_of, filled))
        return filled

    def _unknown_in(self, folder: str) -> list[tuple[str, bool]]:
        """The names in a known folder that are not watched yet, each with whether it is a folder."""
        tracked, unknown = self.baseline.files_in(folder), []
        for leaf, is_folder in _listing(self.tree.path(folder)):
            name = name_in(folder, leaf)
            is_known = name in self.folders if is_folder else leaf in tracked or name in self.known_files
            if not is_known and name not in self.left_out:
                unknown.append((name, is_folder))
        return unknown

    def _explore(self, new: list[tuple[str, bool]]) -> dict[str, Find]:
        """Look below the new names a level at a time, so that git is asked once a level what it ignores."""
        finds = {name: Find() for name, _ in new}
        level = [(name, is_folder, self.folders[folder_of(name)][2], finds[name]) for name, is_folder in new]
        while level:
            output = self._output_among([name for name, _, mixed, _ in level if not mixed])
            below = []
            for name, is_folder, mixed, find in level:
                if find.size <= MAX_FILES and self._take(name, is_folder, mixed, name in output, find):
                    inside = _listing(self.tree.path(name))
                    below += [(f"{name}/{leaf}", deeper, find.folders[name][2], find) for leaf, deeper in inside]
            level = below
        return finds

    def _output_among(self, names: list[str]) -> set[str]:
        """The names that a build, an install or a cache brings back."""
        from harness.workspace.regenerable import is_always_regenerable, is_output

        tree, output, if_ignored = self.tree, set(), []
        for name in names:
            path = tree.path(name)
            if is_always_regenerable(tree.workspace, path) or is_output(path, ignored=False):
                output.add(name)
            elif tree.repository and is_output(path, ignored=True):
                if_ignored.append(f"./{name}\0")
        ask = ("check-ignore", "--no-index", "-z", "--stdin")
        return output | {name[2:] for name in (tree.names(*ask, stdin="".join(if_ignored)) if if_ignored else ())}

    def _take(self, name: str, is_folder: bool, mixed: str, is_output: bool, find: Find) -> bool:
        """Add one name to what was found. Returns whether it is a folder to look into."""
        if is_folder:
            return self._take_folder(name, mixed, is_output, find)
        if is_output:
            find.left_out[name] = OUTPUT
        elif self._is_worth_keeping(name, mixed):
            find.files.append(name)
            find.size += 1
        return False

    def _is_worth_keeping(self, name: str, mixed: str) -> bool:
        path = self.tree.path(name)
        if name.endswith(WAL_INDEX) and is_database(path[: -len(WAL_INDEX)]):
            return False
        if not mixed:
            return True
        from harness.workspace.valuables import may_be_valuable

        return may_be_valuable(path, self.tree.path(mixed))

    def _take_folder(self, name: str, mixed: str, is_output: bool, find: Find) -> bool:
        from harness.workspace.regenerable import is_mixed

        path = self.tree.path(name)
        found = disk.status(path)
        why = OUTPUT if is_output and not is_mixed(path) else self._why_left_out(path, mixed)
        if why or not found:
            find.left_out[name] = why or OUTPUT
            return False
        find.folders[name] = [states.stamp(found), found.st_mode & states.MODE_BITS, name if is_output else mixed]
        find.size += 1
        return True

    def _why_left_out(self, path: str, mixed: str) -> str:
        workspace, own = self.tree.workspace, self.tree.repository
        if not _can_list(path):
            return UNREADABLE
        if mixed:
            from harness.workspace.valuables import holds_only_output

            if holds_only_output(workspace, path, self.tree.path(mixed)):
                return OUTPUT
        inner = workspace.repository_rooted_at(path) if disk.kind(path + "/.git") else None
        if not inner:
            return ""
        return WORKTREE if own and own.common_dir == inner.common_dir else NESTED

    def _admit(self, finds: dict[str, Find]) -> None:
        """Take in what was found, smallest first, while there is room. A single file gets more of it than a folder."""
        used = len(self.known_files) + max(len(self.folders) - len(self.baseline.folders), 0)
        for name, find in sorted(finds.items(), key=lambda item: item[1].size):
            room = MAX_FILES if find.size > 1 else 2 * MAX_FILES
            if find.size and used + find.size > room:
                self.left_out[name] = CROWDED
                continue
            used += find.size
            self.new_files += find.files
            self.folders.update(find.folders)
            self.left_out.update(find.left_out)
        nested = [name for name, why in self.left_out.items() if why == NESTED]
        self.left_out.update(dict.fromkeys(sorted(nested)[MAX_NESTED:], CROWDED))


def _can_list(folder: str) -> bool:
    return posix.access(folder, posix.R_OK | posix.X_OK)


def _listing(path: str) -> list[tuple[str, bool]]:
    """The names in a folder but `.git` and `.jj`, each with whether it is a folder."""
    try:
        with posix.scandir(path) as entries:
            return [
                (entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries if entry.name not in HISTORIES
            ]
    except OSError:
        return []
