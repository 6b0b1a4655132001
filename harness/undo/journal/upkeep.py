"""The journal's part in pruning: what of it is too old, and which contents the rest needs."""

from __future__ import annotations

import shutil
import time

from harness.base import DAY_NS, disk
from harness.base.store import DATA, Store
from harness.undo.contents import SECRETS
from harness.undo.journal import baseline, checkpoint, commits, log, notes
from harness.undo.snapshot_store import Record, SnapshotStore


def remove_old(archive: SnapshotStore, oldest: int) -> int:
    """Remove what was last used before `oldest`. Returns the size of the commits that are still kept."""
    store = archive.store
    latest = [f"{archive.folder}/{checkpoint.LATEST}/{name}" for name in store.entries(_latest_folder(archive))]
    disk.remove_older([*log.paths(archive), *latest], oldest)
    for folder in disk.subfolders(store.path(baseline.CACHE)):
        baseline.remove_unused(folder, min(oldest, time.time_ns() - DAY_NS))  # also other projects', and running calls'
    packs = f"{archive.folder}/{commits.COMMITS}"
    for folder in [f"{packs}/{name}" for name in store.entries(packs)]:
        if disk.modified(folder) < 2 * oldest - time.time_ns():  # it was in use for as long again after it was made
            shutil.rmtree(folder, ignore_errors=True)
    return sum(map(commits.size_of, object_folders(archive)))


def object_folders(archive: SnapshotStore) -> list[str]:
    """The folders in which git finds the kept commits, and the secret files that they hold."""
    secrets = f"{archive.folder}/{SECRETS}"
    kept = disk.subfolders(f"{archive.folder}/{commits.COMMITS}")
    return [*kept, secrets] if disk.kind(secrets + "/pack") else kept


def commits_with_secrets(store: Store) -> list[str]:
    """The files of the kept commits among which there is a secret file, in every project."""
    projects = disk.subfolders(store.path(DATA))
    kept = [f"{project}/undo/{commits.COMMITS}" for project in projects]
    folders = [f"{folder}/{name}" for folder in kept for name in store.entries(folder)]
    places = [folder + part for folder in folders if disk.kind(folder + commits.HAS_SECRET) for part in ("/pack", "")]
    paths = [f"{place}/{name}" for place in places for name in store.entries(place)]
    return [path for path in paths if disk.kind(path) == disk.FILE]


def _latest_folder(archive: SnapshotStore) -> str:
    return f"{archive.folder}/{checkpoint.LATEST}"


def claims(archive: SnapshotStore, oldest: int) -> tuple[list[Record], list[Record]]:
    """The contents that are needed, in the form of snapshots: those of the work trees as they are, and all others."""
    folder = _latest_folder(archive)
    latest = [checkpoint.latest(archive, f"{folder}/{name}") for name in archive.store.entries(folder)]
    calls = [call for path in log.paths(archive) for call in log.read(archive, path) if log.is_call(call)]
    logged = [{**_claim({}, call["time"]), "call": call} for call in calls if call["time"] >= oldest]
    for note in [notes.read(archive.store, path) for path in notes.paths(archive.store)]:
        if note.get("folder") == archive.folder:
            logged += [_claim(note["files"], note["start"]), *map(_of_checkpoint, note["trees"].values())]
    return [_of_checkpoint(found) for found in latest if found], logged


def _of_checkpoint(found: Record) -> Record:
    files = {f"{found['root']}/{name}": state for name, state in found["files"].items()}
    return _claim({**files, **found["git"].get("files", {})}, found["time"])


def _claim(files: dict[str, Record], moment: int) -> Record:
    entries = [{**state, "path": path} for path, state in files.items()]
    return {"files": entries, "staged": [], "time": moment, "taken": moment}
