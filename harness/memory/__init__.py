"""Project memory. This module has the hooks' way in, and imports each job only when there is some of it to do."""

from __future__ import annotations

import time

from harness import UserError
from harness.projects import data_folder, repo_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event


def place_of(event: Event) -> tuple[str, str]:
    """The work tree that the session is in now, and its data folder. Both are empty if memory is off."""
    workspace = event.workspace
    root, tree = workspace.session_root, workspace.work_tree(workspace.real(workspace.cwd))
    if tree and tree != root and repo_id(workspace, tree) == repo_id(workspace, root):
        root = tree
    if workspace.config(root).is_off("memory.enable") or event.payload.get("harness_self_test"):
        return "", ""
    return root, data_folder(workspace, root)


def pitfalls(folder: str) -> list[str]:
    """What memory holds about things that went wrong."""
    from harness import disk
    from harness.memory.entries import path_of, read_lines

    return [entry.text for _, entry in read_lines("pitfalls", disk.read_text(path_of(folder, "pitfalls"))) if entry]


def note(event: Event) -> None:
    """Record what the hook tells, and answer a failure that was solved before."""
    from harness.memory.record import events_of, write

    workspace = event.workspace
    root, folder = place_of(event)
    if not root:
        return
    repository = workspace.repository(root)
    payload = {**event.payload, "cwd": workspace.real(workspace.cwd)}
    events = events_of(event.hook, payload, root, repository.checkout().branch if repository else "", time.time())
    try:
        if events:
            write(workspace, data_folder(workspace, root, create=True), events)
    except (OSError, UserError):  # a full disk or a read-only home is nothing that the agent could put right
        pass
    for _, fields in events:
        if fields.get("signature"):
            from harness.memory.inject import offer_fix

            offer_fix(event, folder, fields["signature"])
