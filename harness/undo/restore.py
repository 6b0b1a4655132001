"""Put a snapshot back: all of its files or none, and only after saving what they replace."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from harness import UserError
from harness.base import disk
from harness.base.atomic import TEMP_SUFFIX
from harness.base.store import digest
from harness.undo.capture import keep, record_outcome
from harness.undo.snapshot_store import LINK_MARK, SnapshotStore, state_of
from harness.undo.steps import Step, git, index_of

if TYPE_CHECKING:
    from harness.undo.snapshot_store import Record


def restore(vault: SnapshotStore, snapshot: Record, steps: list[Step]) -> tuple[str, list[str]]:
    """Gives the id of the snapshot that undoes this one, and what else the user should know."""
    staged = [step.entry for step in steps if step.kind == "staged"]
    indexes = {root: index_of(root) for root in {entry["root"] for entry in staged}}
    replaced = [
        {"root": entry["root"], "name": entry["name"], "mode": mode, "blob": blob}
        for entry in staged
        for mode, blob in [indexes[entry["root"]].get(entry["name"], ("", ""))]
    ]
    files = [step.entry for step in steps if step.kind == "file"]
    try:
        # All is read and checked before the first change, and the opposite snapshot may prune the one being restored.
        drafts = [_draft(vault, snapshot, entry) for entry in files]
        blobs = [_blob(vault, entry) for entry in staged]
        opposite = {"command": f"harness undo {snapshot['id']}", "roots": snapshot["roots"], "refs": []}
        name = vault.add({**opposite, **keep(vault, [entry["path"] for entry in files], replaced)})
        notes = [_restore_ref(step.entry) for step in reversed(steps) if step.kind == "ref"]
        for entry, draft in zip(files, drafts):
            if draft:
                os.replace(draft, entry["path"])
            else:
                Path(entry["path"]).unlink(missing_ok=True)
    finally:
        disk.remove(*map(_draft_path, files))
    for entry, blob in zip(staged, blobs):
        change = ("--add", "--cacheinfo", entry["mode"], blob) if blob else ("--force-remove", "--")
        if git(entry["root"], "update-index", *change, entry["name"]) is None:
            notes.append(f"git could not stage {entry['name']}; its content is in the blob {blob}.")
    record_outcome(vault.store, vault.path(name))
    return name, [note for note in notes if note]


def _draft_path(entry: Record) -> str:
    return f"{disk.parent(entry['path'])}/.{digest(entry['path'])}{TEMP_SUFFIX}"


def _draft(vault: SnapshotStore, snapshot: Record, entry: Record) -> str:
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
    if state_of(vault.content_path(entry)) != entry["state"]:
        raise UserError(
            f"the saved copy of {entry['path']} is damaged, so nothing was restored. Name the others with --path."
        )
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with open(descriptor, "wb") as file, open(vault.content_path(entry), "rb") as saved:
        shutil.copyfileobj(saved, file)
    os.chmod(draft, entry["mode"])
    return draft


def _blob(vault: SnapshotStore, entry: Record) -> str:
    """The id of the staged content, once git has it again. Empty for a staged removal."""
    if "state" not in entry:
        return str(entry["blob"])
    blob = git(entry["root"], "hash-object", "-w", "--stdin", data=Path(vault.content_path(entry)).read_bytes())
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
