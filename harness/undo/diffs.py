"""Show how a file would change."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from pathlib import Path

from harness.base import disk
from harness.undo.contents import state_of
from harness.undo.expiring import must_expire
from harness.undo.snapshot_store import Record, SnapshotStore


def diff(archive: SnapshotStore, entry: Record, label: str) -> Iterator[str]:
    """The diff from the disk as it is to the entry's state."""
    if entry.get("secret") or _holds_a_secret(archive, entry["path"]):
        yield f"{label}: a secret, so it is not shown\n"
        return
    saved = Path(archive.contents.path(entry)).read_bytes() if "secret" in entry else entry["state"].encode()
    now = Path(entry["path"]).read_bytes() if disk.kind(entry["path"]) == disk.FILE else b""
    if b"\0" in saved + now:
        yield f"{label}: binary content differs\n"
        return
    old, new = (data.decode("utf-8", "replace").splitlines(keepends=True) for data in (now, saved))
    for line in difflib.unified_diff(old, new, f"{label} (now)", f"{label} (saved)"):
        yield line if line.endswith("\n") else line + "\n"


def _holds_a_secret(archive: SnapshotStore, path: str) -> bool:
    """Whether the file is a secret one, or has the content of one under another name."""
    copy = archive.contents.path({"state": state_of(path), "secret": True})
    return must_expire(archive.workspace, path) or (disk.kind(copy) == disk.FILE and disk.size(copy) > 0)
