"""Saved sessions. This module decides when to save, on the per-call diet; the saving is imported elsewhere."""

from __future__ import annotations

import time

from harness.base import disk
from harness.base.session_notes import NoteKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.session_notes import SessionNotes
    from harness.clients import Event
    from harness.workspace import Workspace

SESSION, TRANSCRIPT = "HARNESS_SESSION_ID", "HARNESS_TRANSCRIPT"  # variables in the agent's shell
LEVELS = (90, 80)  # percent of the context window
WINDOW = NoteKind("context-window")  # its size in tokens, since not every hook is told it
CLOCK = NoteKind("save-clock")  # when the interval between saves last began
PASSED = NoteKind("context-passed")  # a level, or COMPACTED, after which each can be passed again
COMPACTED = "compacted"
SAVED = NoteKind("saved-bytes")  # the transcript's size at the latest running save
SMALL = 1 << 20  # a transcript that is saved after every turn
# Reasons for a save: the running one, which the session's next replaces, and the end of a session whose plan moved on.
TURN, PLANNED = "turn", "planned"


def own_sessions(workspace: Workspace) -> list[str]:
    """The session whose shell runs this command. There are more if one client was started from another."""
    from harness.clients import all_clients

    variables = (SESSION, *(client.session_variable for client in all_clients()))
    return list(filter(None, map(workspace.env.get, variables)))


def own_session(workspace: Workspace) -> str:
    """The first of those; empty in the user's own terminal."""
    return next(iter(own_sessions(workspace)), "")


def saves_itself(event: Event) -> bool:
    has_transcript = disk.kind(event.transcript_path, follow=True) == disk.FILE or _is_in_database(event)
    return bool(event.caller.session) and has_transcript and not event.workspace.config().is_off("session.autoSave")


def _is_in_database(event: Event) -> bool:
    """Whether the transcript's path leads into a file: one that holds many sessions."""
    return bool(event.transcript_path) and disk.kind(disk.parent(event.transcript_path), follow=True) == disk.FILE


def watch(event: Event) -> None:
    """Start a save when the context passes a level for the first time since a compaction, or when one is due."""
    if not saves_itself(event):
        return
    notes, now = event.notes, int(time.time())
    clock, interval = _latest(notes, CLOCK), event.workspace.config().number("session.saveIntervalMinutes") * 60
    is_overdue = clock and interval and now - clock >= interval
    reason = _pass_levels(event, notes) or ("interval" if is_overdue else "")
    if reason or not clock:
        notes.note(CLOCK, str(now))
    if reason and str(now) in notes.of(CLOCK):  # with no note kept, every call would start a save
        save_detached(event, reason)
    elif event.hook != "user-prompt":
        _keep_running_save(event, notes)


def last_handover(workspace: Workspace, root: str) -> str:
    """The hand-over that a new session in this work tree would be offered, and what has changed since. May be empty.

    It counts as a restore: the offer ends, and the saves of a session that ran `harness resume` carry on from it.
    """
    from harness.sessions.restore import restore_latest

    return restore_latest(workspace, root)


def _keep_running_save(event: Event, notes: SessionNotes) -> None:
    """Keep a save for a session that gets killed. Waiting for the transcript to grow keeps the total work linear."""
    status, saved = disk.status(event.transcript_path, follow=True), _latest(notes, SAVED)
    size = status.st_size if status else 0
    if not status:  # in a database, which is too slow to ask at every call: the first call and each turn count
        size, is_due = saved + 1, not saved or event.hook == "stop"
    elif event.hook != "stop":
        is_due = size > saved * 2
    else:
        is_due = size > (saved if size < SMALL else saved * 1.1)
    if is_due:
        notes.note(SAVED, str(size))
        if _latest(notes, SAVED) == size:
            save_detached(event, TURN)


def _pass_levels(event: Event, notes: SessionNotes) -> str:
    """Note the levels that the context has newly passed, and give the highest, like `90%`."""
    percent, config = _percent_used(event, notes), event.workspace.config()
    levels = [level for level in LEVELS if percent >= level and not config.is_off(f"session.tokenThreshold{level}")]
    if not levels:
        return ""
    earlier = notes.of(PASSED)
    while COMPACTED in earlier:
        del earlier[: earlier.index(COMPACTED) + 1]
    passed = [f"{level}%" for level in levels if f"{level}%" not in earlier]
    if not passed:
        return ""
    notes.note(PASSED, *passed)
    return passed[0]


def _percent_used(event: Event, notes: SessionNotes) -> int:
    (tokens, size), known = event.context_use(), _latest(notes, WINDOW)
    if size and size != known:
        notes.note(WINDOW, str(size))
    size = size or known
    return tokens * 100 // size if size else 0


def _latest(notes: SessionNotes, kind: NoteKind) -> int:
    values = notes.of(kind)
    return int(values[-1]) if values and values[-1].isdecimal() else 0


def save_detached(event: Event, reason: str) -> None:
    event.detach("session-save", event.workspace.cwd, project=event.workspace.session_root, trigger=reason)
