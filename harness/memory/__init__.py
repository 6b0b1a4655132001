"""Project memory. This module has the hooks' way in, and imports each job only when there is some of it to do."""

from __future__ import annotations

import time

from harness import UserError
from harness.workspace.projects import data_folder, repo_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable

    from harness.clients import Event

STREAMS = ("user-prompts", "tool-uses", "tool-failures", "file-changes", "session-events")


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
    from harness.memory.pages import load

    return [entry.text for entry in load(folder, ("pitfalls",), warnings=[])]


def note(event: Event) -> None:
    """Record what the hook tells, and answer a failure that was solved before."""
    if event.workspace.client != "codex" or event.hook != "post-tool":
        _record(event, [(event.hook, {**event.payload, "cwd": event.workspace.real(event.workspace.cwd)}, time.time())])


def note_turn(event: Event) -> None:
    if event.workspace.client == "codex":
        from harness.memory.turns import new_calls

        _record(event, new_calls(event))


def _record(event: Event, calls: Iterable[tuple[str, dict[str, Any], float]]) -> None:
    from harness.memory.record import events_of, write

    workspace = event.workspace
    root, folder = place_of(event)
    if not root:
        return
    repository = workspace.repository(root)
    branch = repository.checkout().branch if repository else ""
    events = [each for hook, payload, when in calls for each in events_of(hook, payload, root, branch, when)]
    try:
        if events:
            write(workspace, data_folder(workspace, root, create=True), events)
    except (OSError, UserError):  # a full disk or a read-only home is nothing that the agent could put right
        pass
    for _, fields in events:
        if fields.get("signature") and event.hook == "post-tool-failure":
            from harness.memory.inject import offer_fix

            offer_fix(event, folder, fields["signature"])
