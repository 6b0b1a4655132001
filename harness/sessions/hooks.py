"""What a session gets as it starts (its name for the shell, and a hand-over or the offer of one), and its last save."""

from __future__ import annotations

import shlex

from harness.clients import HAND_OVER, Event
from harness.sessions import COMPACTED, PASSED, PLANNED, SESSION, TRANSCRIPT, save_detached, saves_itself
from harness.sessions.offers import hands_on_a_plan, is_given_a_plan, unfinished
from harness.sessions.save_store import SaveStore
from harness.sessions.wording import handover, offer


def name_session(event: Event) -> None:
    """Export the session's id and transcript, so that `harness session save` in its shell knows whose it is."""
    session, transcript = event.caller.session, event.transcript_path
    if session:
        event.export(f"{SESSION}={shlex.quote(session)} {TRANSCRIPT}={shlex.quote(transcript)}")


def at_session_start(event: Event) -> None:
    session, source, workspace = event.caller.session, event.source, event.workspace
    saves = SaveStore(workspace, event.workspace.current_root)
    if source == "compact":
        event.notes.note(PASSED, COMPACTED)
        own = saves.latest_of(session)
        if own:
            event.tell(handover(own, workspace.cli), HAND_OVER)
    elif source != "resume" and saves.config.flag("session.restorePrompt") and not is_given_a_plan(event):
        latest = unfinished(saves, session)
        if latest:
            text = offer(latest, saves.root, workspace.cli)
            event.tell(text, HAND_OVER)
            if saves.config.flag("session.autoShowPrompt"):
                event.warnings.append(text)


def at_session_end(event: Event) -> None:
    reason = PLANNED if hands_on_a_plan(event) else "end"
    if saves_itself(event):
        save_detached(event, reason)
