"""Undo: save the only copies that a call would destroy, and bring them back. This module has the hooks' way in."""

from __future__ import annotations

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

MAX_MADE = 100


def before_call(event: Event) -> None:
    stakes = event.workspace.stakes
    if stakes is None or event.verdict is None or event.decision == "deny" or event.args:
        return
    if stakes.files or stakes.staged or stakes.refs:
        from harness.undo.capture import save_call

        save_call(event, stakes)
    made = [f"made {path}" for path in _made(event)[:MAX_MADE]]
    if made and event.text("tool_use_id"):
        event.marks.hold(event.text("tool_use_id"), made)


def _made(event: Event) -> list[str]:
    """The outermost folders that the call creates, and its new files outside the project. See `Workspace.made_here`."""
    from harness.guard.effects.model import UNKNOWN, Write

    workspace, made = event.workspace, {}
    for effect in event.verdict.effects if event.verdict else ():
        if isinstance(effect, Write) and UNKNOWN not in effect.path and "\n" not in effect.path:
            new, place = "", effect.path
            while place != "/" and not disk.kind(place):
                new, place = place, disk.parent(place)
            is_folder = new != effect.path or effect.tree or effect.how == "mkdir"
            if new and (is_folder or not workspace.in_project(new)) and not workspace.is_scratch(new):
                made[new] = True
    return list(made)


def pending_name(call: str) -> str:
    """The note, in the store, that leads from a call that is running to its snapshots."""
    from harness.base.store import digest

    return "cache/undo/" + digest(call)


def after_call(event: Event) -> None:
    note = f"{event.workspace.home}/.harness/{pending_name(event.text('tool_use_id'))}"
    if disk.kind(note):
        from harness.undo.capture import note_outcome

        note_outcome(event.workspace, note)


def tidy(event: Event) -> None:
    """At the start of a session, so that a secret's copy expires even where nothing new is saved."""
    from harness.undo.snapshot_store import SnapshotStore
    from harness.workspace.projects import data_folder

    SnapshotStore(event.workspace, data_folder(event.workspace, event.workspace.session_root)).prune_if_due()
