"""Compare a snapshot with the disk: what an undo would put back, and what stands in its way."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.base.processes import ProgramFailedError
from harness.undo.snapshot_store import Record, SnapshotStore, state_of
from harness.workspace.git_commands import Git
from harness.workspace.secrets import is_secret


class Step(NamedTuple):
    """One thing to put back: a `file`, `staged` content or a `ref`. With an `obstacle`, it cannot be."""

    kind: str
    entry: Record
    label: str
    obstacle: str = ""
    edited_again: bool = False


def git(root: str, *args: str, data: bytes = b"") -> str | None:
    """The output of a git command; None where git refuses, or the work tree is gone."""
    try:
        return Git(Path(root))(*args, stdin=data)
    except (ProgramFailedError, FileNotFoundError):
        return None


def choose(archive: SnapshotStore, name: str, root: str, only: list[str]) -> tuple[Record, list[Step]]:
    """The snapshot whose id starts with `name` or, with no name, the latest of this work tree that differs."""
    snapshots = archive.snapshots()
    chosen = [taken for taken in snapshots if (taken["id"].startswith(name) if name else root in taken["roots"])]
    if name and len(chosen) != 1:
        raise UserError(f"{len(chosen) or 'no'} snapshots have an id that starts with {name}. See: harness undo --list")
    for snapshot in chosen:
        steps = _steps_of(archive, snapshot, snapshots[: snapshots.index(snapshot)], only)
        if steps:
            return snapshot, steps
    return {}, []


def _steps_of(archive: SnapshotStore, snapshot: Record, later: list[Record], only: list[str]) -> list[Step]:
    """What differs from the disk. `later` are the snapshots taken since; `only` narrows it to some paths."""

    def wanted(path: str) -> bool:
        return not only or any(disk.within(archive.workspace.stored(path), place) for place in only)

    steps = [Step("ref", ref, _ref_label(ref)) for ref in snapshot["refs"] if not only and _is_lost(ref)]
    steps += _file_steps(archive, snapshot, later, [entry for entry in snapshot["files"] if wanted(entry["path"])])
    indexes = {root: index_of(root) for root in {entry["root"] for entry in snapshot["staged"]}}
    for entry in snapshot["staged"]:
        path = disk.join(entry["root"], entry["name"])
        if wanted(path) and indexes[entry["root"]].get(entry["name"], ("", ""))[1] != entry["blob"]:
            steps.append(Step("staged", entry, f"{archive.workspace.show(path)} (staged)", _missing(archive, entry)))
    return steps


def _file_steps(archive: SnapshotStore, snapshot: Record, later: list[Record], entries: list[Record]) -> Iterator[Step]:
    # With no record of how the call left a file, the next snapshot of that file has it.
    left = {entry["path"]: entry["state"] for taken in later for entry in taken["files"]}
    left.update(snapshot["after"])
    deleted = set(snapshot.get("deleted", ()))
    for entry in entries:
        path = entry["path"]
        now, found = state_of(path), disk.status(path)
        if now != entry["state"] or (found and entry.get("mode", found.st_mode & 0o7777) != found.st_mode & 0o7777):
            was_deleted = not deleted.isdisjoint([path, *map(str, Path(path).parents)])
            was_left = left.get(path, "" if was_deleted else now)
            edited_again = now not in ("", was_left, entry["state"])
            yield Step("file", entry, archive.workspace.show(path), _obstacle(archive, entry), edited_again)


def index_of(root: str) -> dict[str, tuple[str, str]]:
    """Each name's mode and blob."""
    rows = (row.partition("\t") for row in (git(root, "ls-files", "--stage", "-z") or "").split("\0") if row)
    return {name: (facts.split()[0], facts.split()[1]) for facts, _, name in rows}


def _ref_label(ref: Record) -> str:
    name = "stash" if ref["kind"] == "stash" else f"branch {ref['name']}"
    return f"{name} at {ref['commit'][:10]} ({ref['subject']})"


def _is_lost(ref: Record) -> bool:
    if ref["kind"] == "stash":
        return ref["commit"] not in (git(ref["root"], "stash", "list", "--format=%H") or "")
    return not git(ref["root"], "branch", "--contains", ref["commit"])


def _missing(archive: SnapshotStore, entry: Record) -> str:
    if "secret" not in entry or disk.kind(archive.content_path(entry)):
        return ""
    return "a secret's copy is kept for one day only" if entry["secret"] else "its saved content is gone"


def _obstacle(archive: SnapshotStore, entry: Record) -> str:
    folder = disk.parent(entry["path"])
    if os.path.realpath(folder) != folder:
        return "a folder above it is now a symlink"
    if disk.kind(entry["path"]) not in (0, disk.FILE, disk.LINK):
        return "a folder stands in its place; move that away first"
    while not disk.kind(folder):
        folder = disk.parent(folder)
    return _missing(archive, entry) if disk.kind(folder) == disk.FOLDER else f"{folder} is not a folder any more"


def diff(archive: SnapshotStore, step: Step) -> Iterator[str]:
    """The diff from the disk as it is to what would be put back."""
    entry = step.entry
    if step.kind != "file" or step.obstacle:
        return
    if entry.get("secret") or is_secret(archive.workspace, entry["path"]):
        yield f"{step.label}: a secret, so it is not shown\n"
        return
    saved = Path(archive.content_path(entry)).read_bytes() if "mode" in entry else entry["state"].encode()
    now = Path(entry["path"]).read_bytes() if disk.kind(entry["path"]) == disk.FILE else b""
    if b"\0" in saved + now:
        yield f"{step.label}: binary content differs\n"
        return
    old, new = (data.decode("utf-8", "replace").splitlines(keepends=True) for data in (now, saved))
    for line in difflib.unified_diff(old, new, f"{step.label} (now)", f"{step.label} (saved)"):
        yield line if line.endswith("\n") else line + "\n"
