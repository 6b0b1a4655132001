"""Removed tests wait for the end of the turn: their code may go in a later call, or they may turn up elsewhere.

The agent gets a note at once. What is still unexplained when it stops is a warning, which the user sees.
"""

from __future__ import annotations

import time

from harness.base import disk, quickjson
from harness.base.session_notes import KEPT_NS
from harness.base.store import Store, digest
from harness.clients import Event
from harness.guard.after_call.edits import Edit, is_test_path, plain
from harness.guard.after_call.own_checks import is_own_file, own_lines
from harness.guard.after_call.recent_changes import RecentChanges
from harness.guard.after_call.removals import removal, unexplained_removal
from harness.guard.after_call.sources import TEST, Source, lines_of
from harness.workspace import Workspace

FOLDER = "removals"  # in the cache: the earlier text of a test file, by session and path
ADVICE = (
    "That is fine if it moves, or its code goes too. If it was to make a check pass, put it back and fix the cause."
)


def note(event: Event, edits: list[Edit], arrived: str) -> None:
    """Follow the test files that one call took checks from. `arrived` is the new text of all its test files."""
    changes: dict[str, RecentChanges] = {}
    for edit in edits:
        if edit.is_deleted and is_own_file(event, edit.path):  # a scratch test
            continue
        if edit.is_deleted and not edit.old:  # a patch does not show what the file held
            edit.old = _committed_text(event.workspace, edit.path)
        if what := _lost(event.workspace, edit, arrived, changes):
            event.tell(f"NOTE [tampering]: {event.workspace.show(edit.path)}: {what}.\n{ADVICE}")
            _keep(event, edit)


def settle(event: Event) -> None:
    """Warn the user of the removals that nothing has explained by now."""
    workspace = event.workspace
    store = Store(workspace.home)
    folder = store.path(f"cache/{FOLDER}")
    names = [name for name in sorted(store.entries(folder)) if name.startswith(digest(event.caller.session))]
    changes: dict[str, RecentChanges] = {}
    for name in names:
        kept = store.record(f"{folder}/{name}", path=str, text=str)
        disk.remove(f"{folder}/{name}")
        path = kept.get("path", "")
        edit = Edit(path, kept.get("text", ""), plain(disk.read_text(path)))
        if what := unexplained_removal(edit, _changes_around(workspace, path, changes), own_lines(event, edit)):
            _warn_user(event, path, what)
    _remove_abandoned(store, folder)


def _warn_user(event: Event, path: str, what: str) -> None:
    from harness.guard.overrides import stoplog

    shown = event.workspace.show(path)
    event.warnings.append(f"WARNING [tampering]: {shown}: {what}, and no code was seen to go with it.")
    stoplog.record_warning(event, "tampering", path, what)


def _lost(workspace: Workspace, edit: Edit, arrived: str, changes: dict[str, RecentChanges]) -> str:
    if edit.is_deleted and not edit.old:
        is_named_so = is_test_path(disk.name(edit.path))  # and not only a helper in a folder of tests
        return "a test file was deleted" if is_named_so and not Source(arrived, edit.suffix).count(TEST) else ""
    if not removal(edit):
        return ""
    moved = lines_of(arrived) - lines_of(edit.new)
    return unexplained_removal(edit, _changes_around(workspace, edit.path, changes), moved)


def _changes_around(workspace: Workspace, path: str, known: dict[str, RecentChanges]) -> RecentChanges:
    repository = workspace.repository(path)
    return known.setdefault(repository.root if repository else "", RecentChanges(repository))


def _committed_text(workspace: Workspace, path: str) -> str:
    repository = workspace.repository(path)
    if not repository:
        return ""
    return plain(repository.stored_text(f"HEAD:{disk.relative(path, repository.root)}") or "")


def _keep(event: Event, edit: Edit) -> None:
    """Store the file's text from before the turn's first removal. Some edits show only a part of it."""
    store, now = Store(event.workspace.home), plain(disk.read_text(edit.path))
    name = f"{FOLDER}/{digest(event.caller.session)}-{digest(edit.path)}"
    if disk.kind(store.path(f"cache/{name}")):
        return
    before = now.replace(edit.new, edit.old, 1) if edit.new and edit.new in now else _with_lost_lines(now, edit)
    store.cache(name, quickjson.dumps({"path": edit.path, "text": before}).encode())


def _with_lost_lines(text: str, edit: Edit) -> str:
    kept = lines_of(edit.new)
    return "\n".join([text, *[line for line in edit.old.split("\n") if line.strip() not in kept]])


def _remove_abandoned(store: Store, folder: str) -> None:
    """Remove what sessions left that never reached the end of a turn."""
    paths = [f"{folder}/{name}" for name in store.entries(folder)]
    disk.remove_older(paths, time.time_ns() - KEPT_NS)
