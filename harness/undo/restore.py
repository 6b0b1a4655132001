"""Put a snapshot back: all of its files or none, and only after saving what they replace."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from harness import UserError
from harness.base import disk
from harness.base.draft import SUFFIX
from harness.base.store import digest
from harness.undo.capture import keep, record_outcome
from harness.undo.snapshot_store import LINK_MARK, Record, SnapshotStore, state_of
from harness.undo.steps import Step, git, index_of


def restore(archive: SnapshotStore, snapshot: Record, steps: list[Step]) -> tuple[str, list[str]]:
    """Carry out the steps. Returns the id of the snapshot that undoes this one, and what else the user should know."""
    staged, files, refs = (_entries(steps, kind) for kind in ("staged", "file", "ref"))
    replaced = _staged_now(staged)
    try:
        # All is read and checked before the first change, and the opposite snapshot may prune the one being restored.
        drafts = [_draft(archive, snapshot, entry) for entry in files]
        blobs = [_blob(archive, entry) for entry in staged]
        opposite = {"command": f"harness undo {snapshot['id']}", "roots": snapshot["roots"], "refs": []}
        name = archive.add({**opposite, **keep(archive, [entry["path"] for entry in files], replaced)})
        notes = [_restore_ref(ref) for ref in reversed(refs)]
        for entry, draft in zip(files, drafts):
            _put_in_place(draft, entry["path"])
    finally:
        disk.remove(*map(_draft_path, files))
    notes += [_stage(entry, blob) for entry, blob in zip(staged, blobs)]
    record_outcome(archive.store, archive.path(name))
    return name, [note for note in notes if note]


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


def _put_in_place(draft: str, path: str) -> None:
    if draft:
        os.replace(draft, path)
    else:
        Path(path).unlink(missing_ok=True)


def _stage(entry: Record, blob: str) -> str:
    """Put the blob into the index, or with none remove the name. Returns a note if git refuses."""
    change = ("--add", "--cacheinfo", entry["mode"], blob) if blob else ("--force-remove", "--")
    if git(entry["root"], "update-index", *change, entry["name"]) is None:
        return f"git could not stage {entry['name']}; its content is in the blob {blob}."
    return ""


def _draft_path(entry: Record) -> str:
    return f"{disk.parent(entry['path'])}/.{digest(entry['path'])}{SUFFIX}"


def _draft(archive: SnapshotStore, snapshot: Record, entry: Record) -> str:
    """The saved file, beside its place. It is renamed into place, so a symlink there is replaced and not followed."""
    if not entry["state"]:
        return ""
    folder = disk.parent(entry["path"])
    os.makedirs(folder, snapshot["folders"].get(folder, 0o777), exist_ok=True)
    draft = _draft_path(entry)
    disk.remove(draft)  # a killed undo left it
    if "mode" not in entry:
        os.symlink(entry["state"][len(LINK_MARK) :], draft)
        return draft
    if state_of(archive.content_path(entry)) != entry["state"]:
        raise UserError(
            f"the saved copy of {entry['path']} is damaged, so nothing was restored. Name the others with --path."
        )
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with open(descriptor, "wb") as file, open(archive.content_path(entry), "rb") as saved:
        shutil.copyfileobj(saved, file)
    os.chmod(draft, entry["mode"])
    return draft


def _blob(archive: SnapshotStore, entry: Record) -> str:
    """The id of the staged content, once git has it again. Empty for a staged removal."""
    if "state" not in entry:
        return str(entry["blob"])
    blob = git(entry["root"], "hash-object", "-w", "--stdin", data=Path(archive.content_path(entry)).read_bytes())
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
