"""Which save a new session is offered, if any."""

from __future__ import annotations

import time

from harness.base import disk
from harness.base.session_notes import NoteKind, SessionNotes
from harness.clients import Event
from harness.clients.registry import all_clients
from harness.clients.transcript import Call, Prompt, Reader, Text
from harness.sessions.save_store import Save, SaveStore
from harness.workspace.merged import is_unmerged

HANDED_ON = NoteKind("plan-handed-on")  # when; noted for the work tree, as the next session has no id yet
AT_ONCE = 10  # seconds
TAIL = 1 << 20


def unfinished(saves: SaveStore, asking: str) -> Save | None:
    """The latest open work on this branch or else, in the main checkout, in one of its worktrees."""
    found = _open_work(saves, asking)
    here = (save for save in found if save.branch == saves.branch and (saves.branch or save.root == saves.root))
    in_worktrees = (save for save in found if _waits_in_a_worktree(saves, save))
    return next(here, None) or next(in_worktrees, None)


def hands_on_a_plan(event: Event) -> bool:
    """Whether the session ends because the user approved its plan with "Yes, clear context". It notes that.

    The client then clears the session, and records the proposal as rejected, at about the same moment.
    """
    if event.cause != "clear" or disk.kind(event.transcript_path, follow=True) != disk.FILE:
        return False
    last = _last_step(event.transcript_path)
    if not isinstance(last, Call) or not last.proposed_plan:
        return False
    was_just_rejected = last.outcome == "rejected" and time.time() - last.at.time <= AT_ONCE
    if last.outcome != "unanswered" and not was_just_rejected:
        return False
    _tree_notes(event).note(HANDED_ON, str(int(time.time())))
    return True


def is_given_a_plan(event: Event) -> bool:
    """Whether the session starts with an approved plan as its task. Its transcript may not be written yet."""
    noted = _tree_notes(event).of(HANDED_ON) if event.source == "clear" else []
    if noted and noted[-1].isdecimal() and time.time() - int(noted[-1]) <= AT_ONCE:
        return True
    return bool(event.caller.client.carried_plan(event.transcript_path, event.workspace))


def _last_step(transcript: str) -> Call | Prompt | Text | None:
    items = Reader().items(disk.read_tail(transcript, TAIL).splitlines())
    steps = [item for item in items if isinstance(item, Call) or (isinstance(item, (Prompt, Text)) and item.text)]
    return steps[-1] if steps else None


def _tree_notes(event: Event) -> SessionNotes:
    return SessionNotes(event.workspace.home, event.workspace.session_root)


def _open_work(saves: SaveStore, asking: str) -> list[Save]:
    """Newest first. Only its last save speaks for a session, and one that is still running needs no other."""
    seen = {asking}.union(*(client.running_sessions(saves.workspace) for client in all_clients()))
    found = []
    for save in saves.listed():
        if save.session not in seen:
            seen.add(save.session)
            if save.subject and not save.is_finished and not saves.is_restored(save):
                found.append(save)
    return found


def _waits_in_a_worktree(saves: SaveStore, save: Save) -> bool:
    """Whether this is the main checkout, and the save's worktree is still there or its branch has yet to be merged."""
    repository = saves.repository
    if not repository or save.root == saves.root or disk.kind(saves.root + "/.git") != disk.FOLDER:
        return False
    return disk.kind(save.root + "/.git") == disk.FILE or is_unmerged(repository, save.branch)
