"""Checks after the call. Every call passes these two gates, so the work itself is imported only when there is some."""

from __future__ import annotations

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.session_notes import SessionNotes
    from harness.clients import Event
    from harness.guard.effects.model import Effect


def start_watch(event: Event) -> None:
    """Before a program that we cannot see into runs on a protected branch."""
    if not event.verdict or event.decision == "deny" or not event.text("tool_use_id"):
        return
    effects: list[Effect] = event.verdict.effects
    repositories = set()
    for site in {effect.site for effect in effects if getattr(effect, "opaque", False)}:
        if not site.host and site.cwd.startswith("/"):
            checkout = event.workspace.checkout(event.workspace.real(site.cwd), site.switched)
            if checkout and checkout.repository and checkout.is_protected:
                repositories.add(checkout.repository)
    if repositories:
        from harness.guard.after_call import watch

        watch.begin(event, note_for(event), repositories, effects)


def end_watch(event: Event) -> None:
    note = note_for(event)
    if disk.kind(note.path):
        from harness.guard.after_call import watch

        watch.report(event, note)


def note_for(event: Event) -> SessionNotes:
    """Each call has its own. That of a call which never ran expires as marks do."""
    from harness.base.session_notes import SessionNotes

    return SessionNotes(event.workspace.home, "watch " + event.text("session_id") + event.text("tool_use_id"))
