"""Put saved files, links and folders in place. All is written and checked beside its place before the first change."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import PurePath

from harness import UserError
from harness.base import disk
from harness.base.draft import SUFFIX, Draft, Pending
from harness.base.store import digest
from harness.undo.contents import LINK_MARK, Contents, shared_inode, state_of
from harness.undo.journal import states
from harness.undo.snapshot_store import Record


def is_real_folder(path: str) -> bool:
    """Whether it is a folder that is reached by no symlink."""
    return disk.kind(path) == disk.FOLDER and os.path.realpath(path) == path


class Placement:
    """Gives each entry's `path` its state. A folder that has to be made on the way gets its mode from `modes`.

    Entering writes the drafts, and `commit` renames them into place, so a symlink there is not followed.
    """

    def __init__(self, contents: Contents, entries: list[Record], modes: dict[str, int]) -> None:
        self.contents = contents
        self.entries = sorted(entries, key=lambda entry: entry["path"])
        self.modes = modes
        self.drafts: dict[str, Pending] = {}
        self.final_modes: dict[str, int] = {}  # of folders; set last, since a mode may forbid writing there

    def __enter__(self) -> Placement:
        try:
            for entry in self.entries:
                folder = self._open_folder_above(entry["path"])
                if states.is_file(entry):
                    self._draft(entry, folder)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for draft in self.drafts.values():
            draft.discard()
        for folder in sorted(filter(is_real_folder, self.final_modes), reverse=True):
            os.chmod(folder, self.final_modes[folder])

    def _open_folder_above(self, path: str) -> str:
        """The closest folder above that is there, made writable for now."""
        folder = disk.parent(path)
        while not is_real_folder(folder):
            folder = disk.parent(folder)
        if not os.access(folder, os.W_OK | os.X_OK):
            mode = os.stat(folder).st_mode & states.MODE_BITS
            os.chmod(folder, mode | 0o700)
            self.final_modes[folder] = mode
        return folder

    def _draft(self, entry: Record, folder: str) -> None:
        name = f".{digest(entry['path'])}{SUFFIX}"
        # A killed run may have left one, and further up if it had yet to make the folders.
        disk.remove(*[str(above / name) for above in PurePath(folder, name).parents])
        if "mode" not in entry:
            link = self.drafts[entry["path"]] = Pending(folder, name)
            os.symlink(entry["state"][len(LINK_MARK) :], link.path)
            return
        if state_of(self.contents.path(entry)) != entry["state"]:
            raise UserError(
                f"the saved copy of {entry['path']} is damaged, so nothing was restored. Name the others with --path."
            )
        draft = self.drafts[entry["path"]] = Draft(folder, name=name)
        # Closed at once, not at the commit: there can be more drafts than a process may hold open.
        with open(draft.descriptor, "wb") as file, open(self.contents.path(entry), "rb") as saved:
            shutil.copyfileobj(saved, file)
        os.chmod(draft.path, entry["mode"])

    def commit(self) -> None:
        for entry in reversed(self.entries):
            _clear(entry)
        for entry in [entry for entry in self.entries if entry["state"] == states.FOLDER]:
            self._make_folder(entry["path"])
            self.final_modes[entry["path"]] = entry["mode"]
        self._put_files([entry for entry in self.entries if states.is_file(entry)])

    def _make_folder(self, folder: str) -> None:
        """Make a folder and those above it, no more open to others than they were."""
        if disk.kind(folder):
            return
        self._make_folder(disk.parent(folder))
        os.mkdir(folder, self.modes.get(folder, 0o777) | 0o700)
        if folder in self.modes:
            self.final_modes[folder] = self.modes[folder]

    def _put_files(self, files: list[Record]) -> None:
        """Give each draft its file's name. Names that were hard links to one file are so again."""
        first_names: dict[tuple[str, str], str] = {}
        linked = {entry["path"] for entry in files if entry.get("inode") == (shared_inode(entry["path"]) or False)}
        for entry in sorted(files, key=lambda entry: entry["path"] not in linked):
            path, identity = entry["path"], (entry.get("inode", ""), entry["state"])
            self._make_folder(disk.parent(path))
            if path in linked:
                _write_through(entry, self.drafts[path].path)
            else:
                self.drafts[path].commit(path)
                if entry.get("inode") and identity in first_names:
                    _link_again(first_names[identity], path, self.drafts[path].path)
            first_names.setdefault(identity, path)


def _clear(entry: Record) -> None:
    """Remove what is at the entry's path, unless a rename or a new mode can turn it into what is wanted.

    Of a folder, only its caches may be left by now: the plan has checked that.
    """
    path = entry["path"]
    kind = disk.kind(path) if is_real_folder(disk.parent(path)) else 0
    if kind == disk.FOLDER and entry["state"] != states.FOLDER:
        for name in entry.get("caches", ()):
            cache = f"{path}/{name}"
            shutil.rmtree(cache) if disk.kind(cache) == disk.FOLDER else os.unlink(cache)
        os.rmdir(path)
    elif kind not in (0, disk.FOLDER) and not states.is_file(entry):
        os.unlink(path)


def _write_through(entry: Record, draft: str) -> None:
    """Write the draft into the file itself, so that its other names get the content too."""
    os.chmod(entry["path"], entry["mode"] | 0o200)
    with open(os.open(entry["path"], os.O_WRONLY | os.O_NOFOLLOW), "wb") as file, open(draft, "rb") as source:
        shutil.copyfileobj(source, file)
        file.truncate()
    os.chmod(entry["path"], entry["mode"])


def _link_again(first_name: str, path: str, spare_path: str) -> None:
    # Where no link can be made, the copy stays.
    with suppress(OSError), Pending(disk.parent(spare_path), disk.name(spare_path)) as link:
        os.link(first_name, link.path)
        link.commit(path)
