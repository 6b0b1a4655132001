"""Removing from `~/.harness` what killed processes left, and old working files. Nothing outside it is looked at."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from harness.base import DAY_NS, HOUR_NS, disk, draft
from harness.base.store import Store
from harness.clients import Event
from harness.workspace.projects import data_folder

DRAFT_NS = HOUR_NS  # a younger one may belong to a parallel session
NOTE_NS = 7 * DAY_NS
UNUSED_NS = 30 * DAY_NS
WORKING_FILES = ("contracts", "reviews/readings")  # of a project; each is written anew for the work that needs it
PER_WORK_TREE = ("config", "plans", "trees", "test-starts")  # caches that outlast a removed worktree


def run(event: Event) -> None:
    store = Store(event.workspace.home)
    project = data_folder(event.workspace, event.workspace.session_root)
    inner = [*disk.subfolders(store.path("cache")), *disk.subfolders(project)]
    for folder in (store.root, store.path("cache"), store.path("logs"), project, *inner):
        for name in filter(_is_draft, store.entries(folder)):
            _expire(f"{folder}/{name}", DRAFT_NS)
    for folder in disk.subfolders(store.path("cache/ci")):
        _expire_all(store, folder, NOTE_NS)
    caches = [store.path("cache/" + name) for name in PER_WORK_TREE]
    working = [f"{project}/{name}" for name in WORKING_FILES]
    for folder in (*caches, *working, *disk.subfolders(project + "/plan-backups")):
        _expire_all(store, folder, UNUSED_NS)


def _expire_all(store: Store, folder: str, age: int) -> None:
    """Remove a folder's old files, and the folder if nothing has been added to it for as long."""
    if store.is_redirected(folder):
        return
    is_idle = time.time_ns() - disk.modified(folder) > age
    for name in disk.entries(folder):
        _expire(f"{folder}/{name}", age)
    if is_idle:
        with suppress(OSError):  # a parallel session has just used it
            os.rmdir(folder)


def _is_draft(name: str) -> bool:
    """Whether it is a draft's name, today or in an earlier release."""
    return name.endswith(draft.SUFFIX) or (name.endswith(".tmp") and name[:-4].rpartition(".")[2].isdecimal())


def _expire(path: str, age: int) -> None:
    if time.time_ns() - disk.modified(path) > age:
        try:
            (os.rmdir if disk.kind(path) == disk.FOLDER else os.unlink)(path)
        except OSError:  # a folder in use, or a parallel session was first
            pass
