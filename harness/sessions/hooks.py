"""The hooks that are off the per-call path: saving, and handing a save back at session start."""

from __future__ import annotations

from harness.base import disk
from harness.clients import HAND_OVER, Event
from harness.sessions import COMPACTED, SESSION, TRANSCRIPT, saves_itself
from harness.sessions.save_store import SaveStore
from harness.sessions.wording import handover, offer


def save_now(event: Event) -> None:
    """Before a compaction, whose end needs the result, and in the detached process."""
    from harness.sessions.save import save

    if saves_itself(event):
        is_compaction = event.hook == "pre-compact"
        reason = "compaction" if is_compaction else event.text("trigger") or "manual"
        shelf = SaveStore(event.workspace, event.workspace.current_root)
        save(shelf, event.text("transcript_path"), event.text("session_id"), reason, force=reason != "interval")


def name_session(event: Event) -> None:
    """So that `harness session save` in the agent's Bash knows whose it is."""
    import shlex

    file = event.workspace.env.get("CLAUDE_ENV_FILE")
    session, transcript = event.text("session_id"), event.text("transcript_path")
    line = f"export {SESSION}={shlex.quote(session)} {TRANSCRIPT}={shlex.quote(transcript)}\n"
    if file and session and not disk.read_text(file).endswith(line):
        with open(file, "a", encoding="utf-8") as exports:
            exports.write(line)


def at_session_start(event: Event) -> None:
    session, source, workspace = event.text("session_id"), event.text("source"), event.workspace
    shelf = SaveStore(workspace, event.workspace.current_root)
    if source == "compact":
        event.marks.add([COMPACTED])
        own = next((each for each in shelf.saves() if each.session == session), None)
        if own:
            event.tell(handover(own, workspace.cli), HAND_OVER)
    elif source != "resume" and shelf.config.flag("session.restorePrompt"):
        latest = shelf.unfinished(session)
        if latest:
            text = offer(latest, workspace.cli)
            event.tell(text, HAND_OVER)
            if shelf.config.flag("session.autoShowPrompt"):
                event.warnings.append(text)
