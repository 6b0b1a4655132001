"""The adoption commit. It is built in a temporary worktree, where none of the user's uncommitted work can get in."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from harness import UserError
from harness.base.atomic import read_if_present, write_atomic
from harness.workspace.git_commands import Git

SYMLINK_MODE = "120000"
TOOL_FOLDERS = ("node_modules", ".venv", "venv")  # a commit hook looks for its programs here


class Edit(Protocol):
    """An addition or a removal."""

    @property
    def edits_existing(self) -> bool:
        """Whether it changes a file that is there, and does not only make one."""

    def to(self, name: str, old: bytes | None) -> bytes | None:
        """The file's new content. None stands for no file."""


@dataclass
class Change:
    """One file, before and after the commit: as it is checked out, and as its index entry."""

    name: str
    edit: Edit
    before: bytes | None
    entry_before: tuple[str, ...]
    after: bytes | None = None
    entry_after: tuple[str, ...] = ()  # stays empty for a file that the project ignores, or that is removed

    @property
    def is_committed(self) -> bool:
        return bool(self.entry_before or self.entry_after)


@contextmanager
def workbench(git: Git, base: str) -> Iterator[Git]:
    """A worktree at `base`, or an empty one. It runs the project's hooks, also where they are not tracked."""
    start = base or git("commit-tree", "--no-gpg-sign", "-m", "empty", git("mktree"))
    with tempfile.TemporaryDirectory(prefix="harness-adopt-") as temp:
        root = Path(temp).resolve() / "harness-adopt"
        git("worktree", "add", "--detach", "--no-checkout", str(root), start)
        try:
            bench = Git(root, f"core.hooksPath={git.own_path('hooks')}", "core.sparseCheckout=false")
            bench("read-tree", "--reset", "-u", "--no-recurse-submodules", start)
            yield bench
        finally:
            git("worktree", "remove", "--force", str(root))


def stage(bench: Git, git: Git, edits: Mapping[str, Edit]) -> list[Change]:
    changes, written = [], []
    committed, users_index = bench.staged(edits), git.staged(edits)
    for name, edit in edits.items():
        path = bench.root / name
        if path.resolve() != path:
            raise UserError(
                f"{name} is behind a symlink in the last commit, but not on disk. Commit that change first."
            )
        change = Change(name, edit, read_if_present(path), committed[name])
        change.after = edit.to(name, change.before)
        if change.before is None and change.after is None:  # not committed, but it may be on disk
            changes.append(change)
            continue
        if change.after == change.before or (not edit.edits_existing and users_index[name]):
            continue
        _put(path, change.after)
        written.append(change)
        changes.append(change)
    _add_unless_ignored(bench, git, written)
    return changes


def _add_unless_ignored(bench: Git, git: Git, changes: list[Change]) -> None:
    paths = b"".join(os.fsencode(f"./{change.name}\0") for change in changes)
    ignored = git.ask("check-ignore", "-z", "--stdin", stdin=paths).split("\0")
    added = {change.name: change for change in changes if change.entry_before or f"./{change.name}" not in ignored}
    if added:
        bench("add", "--force", "--", *(f":(literal){name}" for name in added))
    for name, entry in bench.staged(added).items():
        added[name].entry_after = entry


def commit(bench: Git, git: Git, changes: list[Change], message: str) -> str:
    for name in TOOL_FOLDERS:
        if (git.root / name).is_dir() and not os.path.lexists(bench.root / name):
            (bench.root / name).symlink_to(git.root / name)
    try:
        bench("commit", "--quiet", "-m", message)
    except UserError as error:
        raise UserError(f"The commit was refused, by a git hook or by signing: {error}") from None
    touched = bench("diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", "HEAD").split("\0")
    foreign = sorted(set(touched) - {"", *(change.name for change in changes)})
    if foreign:
        raise UserError(f"A git hook added {', '.join(foreign)} to the commit. Commit what that hook changes first.")
    entries = bench.staged(change.name for change in changes)
    for change in changes:  # a hook may have formatted them
        change.after, change.entry_after = read_if_present(bench.root / change.name), entries[change.name]
    return bench.commit_of("HEAD")


def bring_in(git: Git, changes: list[Change], undo: ExitStack) -> list[Change]:
    """Update the index and the work tree as a fast-forward would, and return the changes that were made.

    Git's own refuses a file with uncommitted edits. Here an edited version gets the same edit, so the edits
    stay staged or unstaged as they were.
    """
    index_updates, index_removals, made = [], [], []
    staged = git.staged(change.name for change in changes)
    for change in changes:
        if _leaves_index(change, staged[change.name]):
            index_removals.append(change.name)
        elif entry := _new_entry(git, change, staged[change.name]):
            index_updates += ["--cacheinfo", ",".join([*entry, change.name])]
        path = git.root / change.name
        old = read_if_present(path)
        new = _new_content(change, old)
        if new != old:
            _keep(path, undo)
            _put(path, new)
        if change.is_committed or new != old:
            made.append(change)
    if index_updates or index_removals:
        _keep(git.own_path("index"), undo)
        git("update-index", "--add", *index_updates, "--force-remove", "--", *index_removals)
        git.ask("update-index", "-q", "--refresh")
    return made


def _put(path: Path, content: bytes | None) -> None:
    """Write the file, or remove it with the folders that it leaves empty."""
    if content is not None:
        write_atomic(path, content)
        return
    path.unlink()
    with suppress(OSError):
        os.removedirs(path.parent)


def _leaves_index(change: Change, entry: tuple[str, ...]) -> bool:
    """Whether the commit removes the file, and the user has staged no edit of it."""
    return bool(change.entry_before) and not change.entry_after and entry == change.entry_before


def _new_entry(git: Git, change: Change, entry: tuple[str, ...]) -> tuple[str, ...]:
    """The mode and blob id that the user's index gets for the file in place of `entry`, or nothing."""
    if not change.entry_after or (change.entry_before and not entry):  # a staged deletion stays one
        return ()
    if entry == change.entry_before:
        return change.entry_after
    mode, blob = entry
    if mode == SYMLINK_MODE:
        return entry
    content = change.edit.to(change.name, git.raw("cat-file", "blob", blob))
    return entry if content is None else (mode, git("hash-object", "-w", "--stdin", stdin=content))


def _new_content(change: Change, on_disk: bytes | None) -> bytes | None:
    """What the user's work tree gets for the file. One that they have deleted stays deleted."""
    if on_disk == change.before:
        return change.after
    return None if on_disk is None else change.edit.to(change.name, on_disk)


def _keep(path: Path, undo: ExitStack) -> None:
    """Have `undo` put the file back as it is now."""
    old, new_folders = read_if_present(path), [folder for folder in path.parents if not folder.exists()]

    def restore() -> None:
        if old is None:
            path.unlink(missing_ok=True)
        elif read_if_present(path) != old:
            write_atomic(path, old)
        for folder in new_folders:
            with suppress(OSError):
                folder.rmdir()

    undo.callback(restore)
