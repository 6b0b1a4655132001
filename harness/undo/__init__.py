"""Undo: save the only copies that a call would destroy, and bring them back. This module is the way in."""

from __future__ import annotations

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.guard.effects.model import Effect, Write
    from harness.guard.verdict import Verdict
    from harness.undo.capture import Unsaved
    from harness.workspace import Workspace

MAX_MADE = 100


def before_call(event: Event, verdict: Verdict) -> Unsaved | None:
    """Save what the verdict has at risk, and note what the call makes. Returns what could not be saved, if any."""
    risk, unsaved = verdict.at_risk, None
    if risk and (risk.files or risk.staged or risk.refs):
        from harness.undo.capture import save_call

        unsaved = save_call(event, risk, verdict.effects)
    made = _made(verdict.effects, event.workspace)[:MAX_MADE]
    if made and event.call_id:
        from harness.guard.rules.made import MADE

        event.notes.note_once_run(event.call_id, MADE, *made)
    return unsaved


def _made(effects: list[Effect], workspace: Workspace) -> list[str]:
    """The outermost folders that the call creates, and its new files outside the project."""
    from harness.guard.effects.model import UNKNOWN, Write

    writes = [effect for effect in effects if isinstance(effect, Write)]
    made = [_made_by(write, workspace) for write in writes if UNKNOWN not in write.path and "\n" not in write.path]
    return list(dict.fromkeys(filter(None, made)))


def _made_by(write: Write, workspace: Workspace) -> str:
    new, place = "", write.path
    while place != "/" and not disk.kind(place):
        new, place = place, disk.parent(place)
    is_folder = new != write.path or write.tree or write.how == "mkdir"
    return new if new and (is_folder or not workspace.in_project(new)) and not workspace.is_scratch(new) else ""


def pending_name(call: str) -> str:
    """The note, in the store, that leads from a call that is running to its snapshots."""
    from harness.base.store import digest

    return "cache/undo/" + digest(call)


def call_key(event: Event) -> str:
    """What the hooks before and after a call both know it by. Not every client gives a call an id."""
    return event.call_id or f"{event.caller.session} {event.call.tool} {event.call.command or event.call.path}"


def after_call(event: Event) -> None:
    note = f"{event.workspace.home}/.harness/{pending_name(call_key(event))}"
    if disk.kind(note):
        from harness.undo.capture import note_outcome

        note_outcome(event.workspace, note)


def secret_copies(home: str) -> list[str]:
    """The copies of secret files, of every project."""
    from harness.base.store import Store
    from harness.undo import retention

    return retention.secret_copies(Store(home))


def tidy(event: Event) -> None:
    """Prune old snapshots at the start of a session, so that a secret's copy expires even if nothing is saved."""
    from harness.undo import retention
    from harness.undo.snapshot_store import SnapshotStore
    from harness.workspace.projects import data_folder

    archive = SnapshotStore(event.workspace, data_folder(event.workspace, event.workspace.session_root))
    retention.expire_secrets(archive.store)
    retention.prune_if_due(archive)
