"""Removing what killed processes of ours left in `~/.harness`. Nothing outside it is looked at."""

from __future__ import annotations

import os
import time

from harness.base import disk, draft
from harness.base.store import Store
from harness.clients import Event
from harness.workspace.projects import data_folder

DRAFT_NS = 3600 * 10**9  # a younger one may belong to a parallel session
NOTE_NS = 7 * 86_400 * 10**9


def run(event: Event) -> None:
    store = Store(event.workspace.home)
    project = data_folder(event.workspace, event.workspace.session_root)
    inner = [*disk.subfolders(store.path("cache")), *disk.subfolders(project)]
    for folder in (store.root, store.path("cache"), store.path("logs"), project, *inner):
        for name in filter(_is_draft, store.entries(folder)):
            _expire(f"{folder}/{name}", DRAFT_NS)
    for folder in disk.subfolders(store.path("cache/ci")):
        for name in disk.entries(folder):
            _expire(f"{folder}/{name}", NOTE_NS)
        _expire(folder, NOTE_NS)


def _is_draft(name: str) -> bool:
    """Whether it is a draft's name, today or in an earlier release."""
    return name.endswith(draft.SUFFIX) or (name.endswith(".tmp") and name[:-4].rpartition(".")[2].isdecimal())


def _expire(path: str, age: int) -> None:
    if time.time_ns() - disk.modified(path) > age:
        try:
            (os.rmdir if disk.kind(path) == disk.FOLDER else os.unlink)(path)
        except OSError:  # a folder in use, or a parallel session was first
            pass
