"""Calls whose end was never seen: rejected, interrupted, killed, or still running in the background.

What has changed since may be their doing or the user's. So they are not logged, and only leave a snapshot of the only
copies that differ, which `harness undo` takes by its id alone.
"""

from __future__ import annotations

import time

from harness.base import DAY_NS, disk
from harness.undo.capture import folder_modes
from harness.undo.journal import log, notes, states
from harness.undo.journal.extract import empty_snapshot
from harness.undo.snapshot_store import SnapshotStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.undo.snapshot_store import Record
    from harness.workspace import Workspace

KEPT_NS = DAY_NS


def settle(workspace: Workspace, paths: list[str], is_soon: bool) -> None:
    """Compare these notes with the disk. A note stays for a day, since its call may yet end.

    If this `is_soon` after the call, it is not compared again: later changes would be somebody else's.
    """
    for path in paths:
        archive = SnapshotStore(workspace, "")
        note = {} if disk.kind(path + notes.SEEN) else notes.read(archive.store, path)
        if note and disk.kind(note["folder"]):
            _settle(SnapshotStore(workspace, disk.parent(note["folder"])), note, path)
            if is_soon and not note.get("in_background"):
                archive.store.write(path + notes.SEEN, b"")
        if time.time_ns() - disk.modified(path) > KEPT_NS:
            notes.remove(path)


def settle_old(workspace: Workspace) -> None:
    """Settle and remove the notes that sessions which were killed have left behind."""
    paths = notes.paths(SnapshotStore(workspace, "").store)
    settle(workspace, [path for path in paths if time.time_ns() - disk.modified(path) > KEPT_NS], is_soon=False)


def _settle(archive: SnapshotStore, note: Record, note_path: str) -> None:
    files = dict(note["guessed"])
    for root, checkpoint in note["trees"].items():
        files.update({f"{root}/{name}": state for name, state in checkpoint.get("files", {}).items()})
    files = {
        path: state for path, state in files.items() if states.is_copy(state) and states.differs_from_disk(path, state)
    }
    for path in _changed_later(archive, note, files):
        del files[path]
    for path in files.keys() & note["guessed"].keys():
        notes.keep_guessed(archive, note_path, files[path])
    foreseen = [archive.store.record(path) for path in note.get("foreseen", ())]
    for entry in [entry for snapshot in foreseen for entry in snapshot.get("files", ())]:
        files.pop(entry["path"], None)
    save_unseen(archive, note, files, note["id"])


def _changed_later(archive: SnapshotStore, note: Record, files: dict[str, Record]) -> set[str]:
    """The files that a later call of the session still found as they had been, so that this one left them alone."""
    calls = filter(log.is_call, log.read(archive, log.path_of(archive, note["session"])) if files else ())
    found = [pair for call in calls if call["start"] > note["start"] for pair in call["changes"].items()]
    return {path for path, (before, _) in found if path in files and states.is_same(before, files[path])}


def save_unseen(archive: SnapshotStore, note: Record, files: dict[str, Record], name: str) -> None:
    """Write a snapshot with no outcome of those earlier states that are copies, if there are any."""
    entries = [{"path": path, **states.without_stamp(state)} for path, state in files.items() if states.is_copy(state)]
    if entries:
        snapshot = {**empty_snapshot(note), "files": entries, "folders": folder_modes(list(files))}
        archive.add({**snapshot, "id": name, "time": note["start"]})
