"""Compare a snapshot with the disk: what an undo would put back, and what stands in its way."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness.base import disk
from harness.base.processes import ProgramFailedError
from harness.text.ids import place_of_id
from harness.undo.contents import is_unreadable, state_of
from harness.undo.databases import JOURNALS, WAL_INDEX, is_database
from harness.undo.journal import states
from harness.undo.rewind.sources import Sources, why_missing
from harness.undo.snapshot_store import Record, SnapshotStore
from harness.workspace.git import index_files
from harness.workspace.git_commands import Git


class Step(NamedTuple):
    """One thing to put back: a `file`, `staged` content or a `ref`. With an `obstacle`, it cannot be.

    It `needs_force` if what it replaces is not known to be the call's own work.
    """

    kind: str
    entry: Record
    label: str
    obstacle: str = ""
    needs_force: bool = False


def git(root: str, *args: str, data: bytes = b"") -> str | None:
    """The output of a git command; None where git refuses, or the work tree is gone."""
    try:
        return Git(Path(root))(*args, stdin=data)
    except (ProgramFailedError, FileNotFoundError):
        return None


def named(snapshots: list[Record], name: str) -> Record:
    return snapshots[place_of_id(name, [snapshot["id"] for snapshot in snapshots], "snapshots", "harness undo --list")]


def steps_of(archive: SnapshotStore, snapshot: Record, only: list[str]) -> list[Step]:
    """What differs from the disk. `only` narrows it to some paths."""
    in_git = [(entry["path"], entry) for entry in snapshot["files"] if entry["state"] == states.IN_GIT]
    with Sources(archive, {disk.parent(archive.folder)}) as sources:
        sources.resolve([(path, entry) for path, entry in in_git if _is_wanted(archive, path, only)])
    steps = [Step("ref", ref, _ref_label(ref)) for ref in snapshot["refs"] if not only and _is_lost(ref)]
    for group in _groups(archive, snapshot["files"]):
        if any(_is_wanted(archive, entry["path"], only) for entry in group):
            steps += _file_steps(archive, snapshot, group)
    return steps + list(_staged_steps(archive, snapshot, only))


def _is_wanted(archive: SnapshotStore, path: str, only: list[str]) -> bool:
    return not only or any(disk.within(archive.workspace.stored(path), place) for place in only)


def _groups(archive: SnapshotStore, entries: list[Record]) -> list[list[Record]]:
    """The entries that go back together: a file alone, or a database after the files that SQLite keeps beside it.

    One of those that was not saved has to go, or SQLite would apply it to a database that it does not belong to.
    """
    saved = {entry["path"]: entry for entry in entries}
    groups = {path: [entry] for path, entry in saved.items()}
    for path, entry in saved.items():
        if _is_or_was_database(archive, entry):
            journals = [saved.get(path + suffix, _absent(path + suffix)) for suffix in JOURNALS]
            beside = [_absent(path + WAL_INDEX), *journals]
            for other in beside:
                groups.pop(other["path"], None)
            groups[path] = [*[other for other in beside if other["state"] or disk.kind(other["path"])], entry]
    return list(groups.values())


def _is_or_was_database(archive: SnapshotStore, entry: Record) -> bool:
    return is_database(entry["path"]) or ("mode" in entry and is_database(archive.contents.path(entry)))


def _absent(path: str) -> Record:
    return {"path": path, "state": ""}


def _file_steps(archive: SnapshotStore, snapshot: Record, group: list[Record]) -> list[Step]:
    """A step for each entry of the group, if any of them differs. What holds up one holds up all."""
    main = group[-1]["path"]
    compared = [(entry, state_of(entry["path"])) for entry in group if entry["path"] != main + WAL_INDEX]
    if all(now == entry["state"] and _has_saved_mode(entry) for entry, now in compared):
        return []
    is_foreign = any(now not in ("", entry["state"], snapshot["after"].get(entry["path"])) for entry, now in compared)
    needs_force = is_foreign and bool(disk.kind(main))
    obstacle = next(filter(None, (_obstacle(archive, entry) for entry in group)), "")
    return [Step("file", entry, _file_label(archive, entry), obstacle, needs_force) for entry in group]


def _has_saved_mode(entry: Record) -> bool:
    found = disk.status(entry["path"])
    return not found or "mode" not in entry or entry["mode"] == found.st_mode & states.MODE_BITS


def _file_label(archive: SnapshotStore, entry: Record) -> str:
    return archive.workspace.show(entry["path"]) + ("" if entry["state"] else " (by removing it)")


def _staged_steps(archive: SnapshotStore, snapshot: Record, only: list[str]) -> Iterator[Step]:
    for root in sorted({entry["root"] for entry in snapshot["staged"]}):
        index = index_of(root)
        at_stake = set() if snapshot["ended"] else _staged_names(root)
        for entry in snapshot["staged"]:
            name, path = entry["name"], disk.join(root, entry["name"])
            differs = entry["root"] == root and index.get(name, ("", ""))[1] != entry["blob"]
            if differs and _is_wanted(archive, path, only):
                label = f"{archive.workspace.show(path)} (staged)"
                yield Step("staged", entry, label, why_missing(archive.contents, entry), name in at_stake)


def _staged_names(root: str) -> set[str]:
    return set((git(root, "diff", "--cached", "--name-only", "--no-renames", "-z") or "").split("\0"))


def index_of(root: str) -> dict[str, tuple[str, str]]:
    """Each name's mode and blob."""
    return index_files(git(root, "ls-files", "--stage", "-z"))


def _ref_label(ref: Record) -> str:
    name = "stash" if ref["kind"] == "stash" else f"branch {ref['name']}"
    return f"{name} at {ref['commit'][:10]} ({ref['subject']})"


def _is_lost(ref: Record) -> bool:
    if ref["kind"] == "stash":
        return ref["commit"] not in (git(ref["root"], "stash", "list", "--format=%H") or "")
    return not git(ref["root"], "branch", "--contains", ref["commit"])


def _obstacle(archive: SnapshotStore, entry: Record) -> str:
    folder = disk.parent(entry["path"])
    if os.path.realpath(folder) != folder:
        return "a folder above it is now a symlink"
    if disk.kind(entry["path"]) not in (0, disk.FILE, disk.LINK):
        return "a folder stands in its place; move that away first"
    if is_unreadable(entry["path"]):
        return "the file in its place cannot be read, and so not saved; move that away first"
    while not disk.kind(folder):
        folder = disk.parent(folder)
    if disk.kind(folder) != disk.FOLDER:
        return f"{folder} is not a folder any more"
    return why_missing(archive.contents, entry)
