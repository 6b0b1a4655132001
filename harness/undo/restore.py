"""Compare a snapshot with the disk, and put it back."""

from __future__ import annotations

import difflib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Dict, NamedTuple

from harness import UserError, disk
from harness.files import TEMP_SUFFIX
from harness.git import CommandError, Git
from harness.store import digest
from harness.undo.capture import keep, record_outcome
from harness.undo.vault import Vault, state_of

Record = Dict[str, Any]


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


def steps_of(vault: Vault, snapshot: Record, later: list[Record], only: list[str]) -> list[Step]:
    """What differs from the disk. `later` are the snapshots taken since; `only` narrows it to some paths."""

    def wanted(path: str) -> bool:
        return not only or any(disk.within(path, each) for each in only)

    steps = [Step("ref", ref, _ref_label(ref)) for ref in snapshot["refs"] if not only and _is_lost(ref)]
    # With no record of how the call left a file, the next snapshot of that file has it.
    left = {entry["path"]: entry["state"] for each in later for entry in each["files"]}
    left.update(snapshot["after"])
    deleted = set(snapshot.get("deleted", ()))
    for entry in filter(lambda entry: wanted(entry["path"]), snapshot["files"]):
        path = entry["path"]
        now, found = state_of(path), disk.status(path)
        if now != entry["state"] or (found and entry.get("mode", found.st_mode & 0o7777) != found.st_mode & 0o7777):
            was_left = left.get(
                path, "" if path in deleted or any(str(each) in deleted for each in Path(path).parents) else now
            )
            edited_again = now not in ("", was_left, entry["state"])
            steps.append(Step("file", entry, vault.workspace.show(path), _obstacle(vault, entry), edited_again))
    indexes = {root: _index(root) for root in {entry["root"] for entry in snapshot["staged"]}}
    for entry in snapshot["staged"]:
        path = disk.join(entry["root"], entry["name"])
        if wanted(path) and indexes[entry["root"]].get(entry["name"], ("", ""))[1] != entry["blob"]:
            steps.append(Step("staged", entry, f"{vault.workspace.show(path)} (staged)", _missing(vault, entry)))
    return steps


def _index(root: str) -> dict[str, tuple[str, str]]:
    """Each name's mode and blob."""
    rows = (row.partition("\t") for row in (git(root, "ls-files", "--stage", "-z") or "").split("\0") if row)
    return {name: (facts.split()[0], facts.split()[1]) for facts, _, name in rows}


def _ref_label(ref: Record) -> str:
    return (
        f"{'stash' if ref['kind'] == 'stash' else 'branch ' + ref['name']} at {ref['commit'][:10]} ({ref['subject']})"
    )


def _is_lost(ref: Record) -> bool:
    if ref["kind"] == "stash":
        return ref["commit"] not in (git(ref["root"], "stash", "list", "--format=%H") or "")
    return not git(ref["root"], "branch", "--contains", ref["commit"])


def _missing(vault: Vault, entry: Record) -> str:
    if "secret" not in entry or disk.kind(vault.content_path(entry)):
        return ""
    return "a secret's copy is kept for one day only" if entry["secret"] else "its saved content is gone"


def _obstacle(vault: Vault, entry: Record) -> str:
    folder = disk.parent(entry["path"])
    if os.path.realpath(folder) != folder:
        return "a folder above it is now a symlink"
    if disk.kind(entry["path"]) not in (0, disk.FILE, disk.LINK):
        return "a folder stands in its place; move that away first"
    while not disk.kind(folder):
        folder = disk.parent(folder)
    return _missing(vault, entry) if disk.kind(folder) == disk.FOLDER else f"{folder} is not a folder any more"


def diff(vault: Vault, step: Step) -> Iterator[str]:
    """From the disk as it is to what would be put back."""
    entry = step.entry
    if step.kind != "file" or step.obstacle:
        return
    if entry.get("secret") or _is_secret_now(vault, entry["path"]):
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


def _is_secret_now(vault: Vault, path: str) -> bool:
    from harness.workspace.secrets import is_secret

    return is_secret(vault.workspace, path)


def restore(vault: Vault, snapshot: Record, steps: list[Step]) -> tuple[str, list[str]]:
    """Gives the id of the snapshot that undoes this one, and what else the user should know."""
    staged = [step.entry for step in steps if step.kind == "staged"]
    indexes = {root: _index(root) for root in {entry["root"] for entry in staged}}
    replaced = [
        {"root": entry["root"], "name": entry["name"], "mode": mode, "blob": blob}
        for entry in staged
        for mode, blob in [indexes[entry["root"]].get(entry["name"], ("", ""))]
    ]
    files = [step.entry for step in steps if step.kind == "file"]
    # Everything is read and checked before the first write, and the opposite snapshot may prune the one being restored.
    drafts = [_draft(vault, snapshot, entry) for entry in files]
    try:
        blobs = [_blob(vault, entry) for entry in staged]
        opposite = {"command": f"harness undo {snapshot['id']}", "roots": snapshot["roots"], "refs": []}
        name = vault.add({**opposite, **keep(vault, [entry["path"] for entry in files], replaced)})
        notes = [_restore_ref(step.entry) for step in reversed(steps) if step.kind == "ref"]
        for entry, draft in zip(files, drafts):
            os.replace(draft, entry["path"]) if draft else Path(entry["path"]).unlink(missing_ok=True)
    finally:
        for draft in filter(None, drafts):
            Path(draft).unlink(missing_ok=True)
    for entry, blob in zip(staged, blobs):
        change = ("--add", "--cacheinfo", entry["mode"], blob) if blob else ("--force-remove", "--")
        if git(entry["root"], "update-index", *change, entry["name"]) is None:
            notes.append(f"git could not stage {entry['name']}; its content is in the blob {blob}.")
    record_outcome(vault.store, vault.path(name))
    return name, [note for note in notes if note]


def _draft(vault: Vault, snapshot: Record, entry: Record) -> str:
    """The saved file, beside its place. It is renamed into place, so a symlink there is replaced and not followed."""
    if not entry["state"]:
        return ""
    folder = disk.parent(entry["path"])
    os.makedirs(folder, snapshot["folders"].get(folder, 0o777), exist_ok=True)
    draft = f"{folder}/.{digest(entry['path'])}{TEMP_SUFFIX}"
    Path(draft).unlink(missing_ok=True)  # a killed undo left it
    if "mode" not in entry:
        os.symlink(entry["state"][len("-> ") :], draft)
        return draft
    if state_of(vault.content_path(entry)) != entry["state"]:
        raise UserError(
            f"the saved copy of {entry['path']} is damaged, so nothing was restored. Name the others with --path."
        )
    with open(vault.content_path(entry), "rb") as saved, open(
        os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb"
    ) as file:
        shutil.copyfileobj(saved, file)
    os.chmod(draft, entry["mode"])
    return draft


def _blob(vault: Vault, entry: Record) -> str:
    data = Path(vault.content_path(entry)).read_bytes() if "state" in entry else None
    return str(entry["blob"]) if data is None else git(entry["root"], "hash-object", "-w", "--stdin", data=data) or ""


def _restore_ref(ref: Record) -> str:
    root, name, commit = ref["root"], ref["name"], ref["commit"]
    if git(root, "cat-file", "-e", commit) is None:
        return f"git no longer has the commit {commit}."
    if ref["kind"] == "stash":
        return (
            ""
            if git(root, "stash", "store", "-m", ref["subject"], commit) is not None
            else f"Run: git stash apply {commit}"
        )
    # A branch is only ever made or moved forward, so this cannot lose a commit in turn.
    is_current = git(root, "branch", "--show-current") == name
    forward = (
        ("merge", "--ff-only", "-q", commit) if is_current else ("fetch", "-q", ".", f"{commit}:refs/heads/{name}")
    )
    if git(root, *forward) is not None:
        return ""
    spare = f"{name}-before-{commit[:7]}"
    git(root, "branch", spare, commit)
    return f"{name} could not be moved back, so its old commits are on the new branch {spare}."
