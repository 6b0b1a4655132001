"""Which config files the user has vouched for: a marker per file and content, shared by a repository's worktrees."""

from __future__ import annotations

import hashlib
from pathlib import Path

from harness.base import disk
from harness.base.store import Store
from harness.config.file import ConfigFile
from harness.workspace import Workspace
from harness.workspace.projects import note_trust_changed, protected_folder


def _marker(root: str, file: ConfigFile) -> str:
    name = disk.relative(file.path, root).encode()
    return "trusted/" + hashlib.sha256(name + b"\0" + file.data).hexdigest()


def is_trusted(workspace: Workspace, root: str, file: ConfigFile) -> bool:
    return bool(disk.kind(f"{protected_folder(workspace, root)}/{_marker(root, file)}"))


def trust(workspace: Workspace, root: str, file: ConfigFile) -> None:
    Store(workspace.home).write(f"{protected_folder(workspace, root, create=True)}/{_marker(root, file)}", b"")
    note_trust_changed(Store(workspace.home))


def revoke(workspace: Workspace, root: str) -> bool:
    """Forget every content trusted here. Returns whether there was any."""
    markers = list(Path(protected_folder(workspace, root), "trusted").glob("*"))
    for marker in markers:
        marker.unlink(missing_ok=True)
    note_trust_changed(Store(workspace.home))
    return bool(markers)
