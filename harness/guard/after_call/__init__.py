"""Checks after the call. Every call passes these two gates, so the work itself is imported only when there is some."""

from __future__ import annotations

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.session_notes import SessionNotes
    from harness.clients import Event
    from harness.guard.effects.model import Effect, Site
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository


def start_watch(event: Event, effects: list[Effect]) -> None:
    """Note the state of each protected work tree in which a program that we cannot see into is about to run."""
    from harness.guard.effects.model import Run

    if not event.call_id:
        return
    sites = {effect.site for effect in effects if isinstance(effect, Run) and effect.opaque}
    repositories = {repository for site in sites if (repository := _protected_repository(site, event.workspace))}
    if repositories:
        from harness.guard.after_call import watch

        watch.begin(event, note_for(event), repositories, effects)


def _protected_repository(site: Site, workspace: Workspace) -> Repository | None:
    if site.host or not site.cwd.startswith("/"):
        return None
    checkout = workspace.checkout(workspace.real(site.cwd), site.switched)
    return checkout.repository if checkout and checkout.is_protected else None


def end_watch(event: Event) -> None:
    note = note_for(event)
    if disk.kind(note.path):
        from harness.guard.after_call import watch

        watch.report(event, note)


def note_for(event: Event) -> SessionNotes:
    """The notes of this one call. Those of a call which never ran expire as a session's do."""
    from harness.base.session_notes import SessionNotes

    return SessionNotes(event.workspace.home, "watch " + event.caller.session + event.call_id)
