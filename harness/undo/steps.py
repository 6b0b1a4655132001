"""Compare a snapshot with the disk: what an undo would put back, and what stands in its way."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from harness import UserError
from harness.base import disk
from harness.undo.snapshot_store import SnapshotStore, state_of
from harness.workspace.git_commands import CommandError, Git
from harness.workspace.secrets import is_secret

if TYPE_CHECKING:
    from harness.undo.snapshot_store import Record


class Step(NamedTuple):
    """One thing to put back: a `file`, `staged` content or a `ref`. With an `obstacle`, it cannot be."""

    kind: str
    entry: Record
    label: str
    obstacle: str = ""
    edited_again: bool = False


def git(root: str, *args: str, data: bytes = b"") -> str | None:
    """None where git refuses, or the work tree is gone."""
    try:
        return Git(Path(root))(*args, stdin=data)
    except (CommandError, FileNotFoundError):
        return None


def choose(vault: SnapshotStore, name: str, root: str, only: list[str]) -> tuple[Record, list[Step]]:
    """The snapshot whose id starts with `name` or, with no name, the latest of this work tree that differs."""
    snapshots = vault.snapshots()
    chosen = [each for each in snapshots if (each["id"].startswith(name) if name else root in each["roots"])]
    if name and len(chosen) != 1:
        raise UserError(f"{len(chosen) or 'no'} snapshots have an id that starts with {name}. See: harness undo --list")
    for snapshot in chosen:
        steps = _steps_of(vault, snapshot, snapshots[: snapshots.index(snapshot)], only)
        if steps:
            return snapshot, steps
    return {}, []


def _steps_of(vault: SnapshotStore, snapshot: Record, later: list[Record], only: list[str]) -> list[Step]:
    """What differs from the disk. `later` are the snapshots taken since; `only` narrows it to some paths."""

    def wanted(path: str) -> bool:
        return not only or any(disk.within(vault.workspace.stored(path), each) for each in only)

    steps = [Step("ref", ref, _ref_label(ref)) for ref in snapshot["refs"] if not only and _is_lost(ref)]
    # With no record of how the call left a file, the next snapshot of that file has it.
    left = {entry["path"]: entry["state"] for each in later for entry in each["files"]}
    left.update(snapshot["after"])
    deleted = set(snapshot.get("deleted", ()))
    for entry in filter(lambda entry: wanted(entry["path"]), snapshot["files"]):
        path = entry["path"]
        now, found = state_of(path), disk.status(path)
        if now != entry["state"] or (found and entry.get("mode", found.st_mode & 0o7777) != found.st_mode & 0o7777):
            was_deleted = not deleted.isdisjoint([path, *map(str, Path(path).parents)])
            was_left = left.get(path, "" if was_deleted else now)
            edited_again = now not in ("", was_left, entry["state"])
            steps.append(Step("file", entry, vault.workspace.show(path), _obstacle(vault, entry), edited_again))
    indexes = {root: index_of(root) for root in {entry["root"] for entry in snapshot["staged"]}}
    for entry in snapshot["staged"]:
        path = disk.join(entry["root"], entry["name"])
        if wanted(path) and indexes[entry["root"]].get(entry["name"], ("", ""))[1] != entry["blob"]:
            steps.append(Step("staged", entry, f"{vault.workspace.show(path)} (staged)", _missing(vault, entry)))
    return steps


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


def _missing(vault: SnapshotStore, entry: Record) -> str:
    if "secret" not in entry or disk.kind(vault.content_path(entry)):
        return ""
    return "a secret's copy is kept for one day only" if entry["secret"] else "its saved content is gone"


def _obstacle(vault: SnapshotStore, entry: Record) -> str:
    folder = disk.parent(entry["path"])
    if os.path.realpath(folder) != folder:
        return "a folder above it is now a symlink"
    if disk.kind(entry["path"]) not in (0, disk.FILE, disk.LINK):
        return "a folder stands in its place; move that away first"
    while not disk.kind(folder):
        folder = disk.parent(folder)
    return _missing(vault, entry) if disk.kind(folder) == disk.FOLDER else f"{folder} is not a folder any more"


def diff(vault: SnapshotStore, step: Step) -> Iterator[str]:
    """From the disk as it is to what would be put back."""
    entry = step.entry
    if step.kind != "file" or step.obstacle:
        return
    if entry.get("secret") or is_secret(vault.workspace, entry["path"]):
        yield f"{step.label}: a secret, so it is not shown\n"
        return
    saved = Path(vault.content_path(entry)).read_bytes() if "mode" in entry else entry["state"].encode()
    now = Path(entry["path"]).read_bytes() if disk.kind(entry["path"]) == disk.FILE else b""
    if b"\0" in saved + now:
        yield f"{step.label}: binary content differs\n"
        return
    old, new = (data.decode("utf-8", "replace").splitlines(keepends=True) for data in (now, saved))
    for line in difflib.unified_diff(old, new, f"{step.label} (now)", f"{step.label} (saved)"):
        yield line if line.endswith("\n") else line + "\n"
