"""The folders and files that a session's own calls made. Undo notes them, and the session may delete them unasked."""

from __future__ import annotations

from harness.base import disk
from harness.base.session_notes import NoteKind, SessionNotes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.rules.model import JudgedCall

MADE = NoteKind("made")


def session_made(call: JudgedCall, path: str) -> bool:
    """Whether the caller's session made `path` or a folder above it, and undo would save it."""
    if call.known_made is None:
        workspace, session = call.workspace, call.caller.session
        is_noted = session and not workspace.config().is_off("undo.enable")
        call.known_made = set(SessionNotes(workspace.home, session).of(MADE) if is_noted else ())
    return bool(call.known_made) and not call.known_made.isdisjoint([path, *disk.folders_above(path)])
