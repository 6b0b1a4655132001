"""Put a snapshot back: all of its files or none, and only after saving what they replace."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from harness import UserError
from harness.base import disk
from harness.base.draft import SUFFIX
from harness.base.store import digest
from harness.undo.capture import keep, record_outcome
from harness.undo.contents import LINK_MARK, shared_inode, state_of
from harness.undo.databases import is_database
from harness.undo.retention import prune_if_due
from harness.undo.snapshot_store import Record, SnapshotStore
from harness.undo.steps import Step, git, index_of


def restore(archive: SnapshotStore, snapshot: Record, steps: list[Step]) -> tuple[str, list[str]]:
    """Carry out the steps. Returns the id of the snapshot that undoes this one, and what else the user should know."""
    staged, files, refs = (_entries(steps, kind) for kind in ("staged", "file", "ref"))
    replaced = _staged_now(staged)
    made: dict[str, int] = {}
    try:
        # All is read and checked before the first change.
        for entry in files:
            _draft(archive, entry, snapshot["folders"], made)
        blobs = [_blob(archive, entry) for entry in staged]
        opposite = {"command": f"harness undo {snapshot['id']}", "roots": snapshot["roots"], "refs": []}
        name = archive.add({**opposite, **keep(archive, [entry["path"] for entry in files], replaced)})
        notes = [_restore_ref(ref) for ref in reversed(refs)]
        _put_in_place(files)
    finally:
        disk.remove(*map(_draft_path, files))
        _set_modes(made)  # last, since a mode may forbid writing there
    notes += [_stage(entry, blob) for entry, blob in zip(staged, blobs)]
    record_outcome(archive.store, archive.path(name))
    prune_if_due(archive)
    return name, [note for note in (*notes, _restart_note(files)) if note]


def _set_modes(folders: dict[str, int]) -> None:
    for folder, mode in reversed(folders.items()):
        os.chmod(folder, mode)


def _restart_note(files: list[Record]) -> str:
    if any(is_database(entry["path"]) for entry in files):
        return "Restart any program that has the database open: it still uses the file that was replaced."
    return ""


def _entries(steps: list[Step], kind: str) -> list[Record]:
    return [step.entry for step in steps if step.kind == kind]


def _staged_now(staged: list[Record]) -> list[Record]:
    """What the index holds now under the names that are to be staged."""
    indexes = {root: index_of(root) for root in {entry["root"] for entry in staged}}
    replaced = []
    for entry in staged:
        mode, blob = indexes[entry["root"]].get(entry["name"], ("", ""))
        replaced.append({"root": entry["root"], "name": entry["name"], "mode": mode, "blob": blob})
    return replaced


def _put_in_place(files: list[Record]) -> None:
    """Give each draft its file's name. Names that were hard links to one file are so again."""
    first_names: dict[str | None, str] = {}
    still_linked = {
        entry["path"] for entry in files if entry.get("inode") and entry["inode"] == shared_inode(entry["path"])
    }
    for entry in sorted(files, key=lambda entry: entry["path"] not in still_linked):
        path, inode = entry["path"], entry.get("inode")
        if not entry["state"]:
            Path(path).unlink(missing_ok=True)
        elif path in still_linked:
            _write_through(entry)
        else:
            os.replace(_draft_path(entry), path)
            if inode and inode in first_names:
                _link_again(first_names[inode], entry)
        first_names.setdefault(inode, path)


def _write_through(entry: Record) -> None:
    """Write the draft into the file itself, so that its other names get the content too."""
    os.chmod(entry["path"], entry["mode"] | 0o200)
    with open(os.open(entry["path"], os.O_WRONLY | os.O_NOFOLLOW), "wb") as file, open(
        _draft_path(entry), "rb"
    ) as draft:
        shutil.copyfileobj(draft, file)
        file.truncate()
    os.chmod(entry["path"], entry["mode"])


def _link_again(first_name: str, entry: Record) -> None:
    with suppress(OSError):  # where no link can be made, the copy stays
        os.link(first_name, _draft_path(entry))
        os.replace(_draft_path(entry), entry["path"])


def _stage(entry: Record, blob: str) -> str:
    """Put the blob into the index, or with none remove the name. Returns a note if git refuses."""
    change = ("--add", "--cacheinfo", entry["mode"], blob) if blob else ("--force-remove", "--")
    if git(entry["root"], "update-index", *change, entry["name"]) is None:
        return f"git could not stage {entry['name']}; its content is in the blob {blob}."
    return ""


def _draft_path(entry: Record) -> str:
    return f"{disk.parent(entry['path'])}/.{digest(entry['path'])}{SUFFIX}"


def _make_folder(folder: str, modes: dict[str, int], made: dict[str, int]) -> None:
    """Make a folder and those above it, no more open to others than they were. `made` gets the modes still to set."""
    if disk.kind(folder):
        return
    _make_folder(disk.parent(folder), modes, made)
    os.mkdir(folder, modes.get(folder, 0o777) | 0o700)
    if folder in modes:
        made[folder] = modes[folder]


def _draft(archive: SnapshotStore, entry: Record, modes: dict[str, int], made: dict[str, int]) -> None:
    """Write the saved file beside its place. It is renamed into place, so a symlink there is not followed."""
    if not entry["state"]:
        return
    _make_folder(disk.parent(entry["path"]), modes, made)
    draft = _draft_path(entry)
    disk.remove(draft)  # a killed undo left it
    if "mode" not in entry:
        os.symlink(entry["state"][len(LINK_MARK) :], draft)
        return
    if state_of(archive.contents.path(entry)) != entry["state"]:
        raise UserError(
            f"the saved copy of {entry['path']} is damaged, so nothing was restored. Name the others with --path."
        )
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with open(descriptor, "wb") as file, open(archive.contents.path(entry), "rb") as saved:
        shutil.copyfileobj(saved, file)
    os.chmod(draft, entry["mode"])


def _blob(archive: SnapshotStore, entry: Record) -> str:
    """The id of the staged content, once git has it again. Empty for a staged removal."""
    if "state" not in entry:
        return str(entry["blob"])
    blob = git(entry["root"], "hash-object", "-w", "--stdin", data=Path(archive.contents.path(entry)).read_bytes())
    if not blob:
        raise UserError(f"git could not store {entry['name']}, so nothing was restored. Is the disk full or read-only?")
    return blob


def _restore_ref(ref: Record) -> str:
    root, name, commit = ref["root"], ref["name"], ref["commit"]
    if git(root, "cat-file", "-e", commit) is None:
        return f"git no longer has the commit {commit}."
    if ref["kind"] == "stash":
        is_stored = git(root, "stash", "store", "-m", ref["subject"], commit) is not None
        return "" if is_stored else f"Run: git stash apply {commit}"
    # A branch is only ever made or moved forward, so this cannot lose a commit in turn.
    is_current = git(root, "branch", "--show-current") == name
    forward = (
        ("merge", "--ff-only", "-q", commit) if is_current else ("fetch", "-q", ".", f"{commit}:refs/heads/{name}")
    )
    if git(root, *forward) is not None:
        return ""
    spare = f"{name}-before-{commit[:7]}"
    if git(root, "branch", spare, commit) is None:
        return f"{name} could not be moved back. Its old commits end at {commit}: give that a branch to keep them."
    return f"{name} could not be moved back, so its old commits are on the new branch {spare}."
