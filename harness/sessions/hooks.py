"""What a session gets as it starts: its own name for the shell, and a hand-over or the offer of one."""

from __future__ import annotations

import shlex

from harness.base import disk
from harness.clients import HAND_OVER, Event
from harness.sessions import COMPACTED, PASSED, SESSION, TRANSCRIPT
from harness.sessions.save_store import SaveStore
from harness.sessions.wording import handover, offer


def name_session(event: Event) -> None:
    """Export the session's id and transcript, so that `harness session save` in its shell knows whose it is."""
    file = event.exports_file
    session, transcript = event.caller.session, event.transcript_path
    line = f"export {SESSION}={shlex.quote(session)} {TRANSCRIPT}={shlex.quote(transcript)}\n"
    if file and session and not disk.read_text(file).endswith(line):
        with open(file, "a", encoding="utf-8") as exports:
            exports.write(line)


def at_session_start(event: Event) -> None:
    session, source, workspace = event.caller.session, event.source, event.workspace
    saves = SaveStore(workspace, event.workspace.current_root)
    if source == "compact":
        event.notes.note(PASSED, COMPACTED)
        own = saves.latest_of(session)
        if own:
            event.tell(handover(own, workspace.cli), HAND_OVER)
    elif source != "resume" and saves.config.flag("session.restorePrompt"):
        latest = saves.unfinished(session)
        if latest:
            text = offer(latest, workspace.cli)
            event.tell(text, HAND_OVER)
            if saves.config.flag("session.autoShowPrompt"):
                event.warnings.append(text)
