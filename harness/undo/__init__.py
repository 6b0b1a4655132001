"""Undo and rewind: save what a call would destroy, journal what it changed, and bring it back. This is the way in."""

from __future__ import annotations

import time

from harness import LimitError, UserError
from harness.base import alarm, disk
from harness.undo.call_keys import OPEN_CALLS, PER_PROMPT, call_key, note_path, pending_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.clients import Event
    from harness.guard.after_call.seen import Seen
    from harness.guard.verdict import Verdict
    from harness.undo.capture import Unsaved
    from harness.workspace.own_work import OwnWork

NO_NEW_PROMPT = ("<task-notification", "<teammate-message", "Stop hook feedback:")  # the turn goes on
# From the start of judging to the end of saving. Most clients run the call, even one that the guard asks about, if the
# hook has not answered in 30 seconds. Up to 5 of those go on waiting for the helper, and 3 on a first verdict.
READY_SECONDS = 21.0
LATE = "it takes too long"


def before_call(event: Event, verdict: Verdict) -> Unsaved | None:
    """Save what the verdict has at risk, and note what the call makes. Returns what could not be saved, if any."""
    from harness.undo.made import note_made

    risk = verdict.at_risk
    outcome: list[Unsaved | None] = []
    if risk and (risk.files or risk.staged or risk.refs):
        from harness.undo.capture import save_call

        _in_time(verdict, lambda: outcome.append(save_call(event, risk, verdict.effects)))
    note_made(event, verdict.effects)
    return outcome[0] if outcome else None


def _in_time(verdict: Verdict, work: Callable[[], None]) -> None:
    """Do `work`, or raise LimitError. A TimeoutError would be taken for one file's, and that file for gone."""
    seconds = max(verdict.started + READY_SECONDS - time.monotonic(), 0.05)
    alarm.WALL_TIME.limit(seconds, work, lambda: LimitError(LATE))


def _is_on(event: Event) -> bool:
    return not event.is_self_test and not event.workspace.config().is_off("undo.enable")


def begin_call(event: Event, verdict: Verdict) -> None:
    """Note how things stand before a call that can change files."""
    from harness.undo.journal.scope import on_protected_branches, scope_of

    scope = None if event.is_self_test else scope_of(event, verdict)
    if scope and not _is_on(event):
        scope = on_protected_branches(scope, event.workspace)
    if scope:
        from harness.undo.journal import calls

        try:
            _in_time(verdict, lambda: calls.begin(event, verdict, scope))
        except (OSError, UserError, LimitError) as error:
            tell_failure(event, error)


def own_work(event: Event) -> OwnWork:
    """What the session's calls have made since its latest prompt, by the journal."""
    from harness.undo.journal.this_turn import work_of

    return work_of(event.workspace, event.caller.session if _is_on(event) else "")


def after_call(event: Event) -> Seen | None:
    """Record how the call ended. Returns the changes that a checkpoint found, for the checks after a call."""
    seen = _end(event, note_path(event, call_key(event)))
    note = f"{event.workspace.home}/.harness/{pending_name(call_key(event))}"
    if disk.kind(note):
        from harness.undo.capture import note_outcome

        note_outcome(event.workspace, note)
    return seen


def _end(event: Event, path: str) -> Seen | None:
    if not disk.kind(path):
        return None
    from harness.undo.journal import calls

    try:
        return calls.end(event, path)
    except (OSError, UserError, LookupError) as error:
        tell_failure(event, error)
        return None


def tell_failure(event: Event, error: BaseException) -> None:
    """Tell the user, once a session for each cause, that a call was not recorded."""
    from harness.base.session_notes import NoteKind

    told = NoteKind("unrecorded")
    cause = "git took too long" if isinstance(error, TimeoutError) else str(getattr(error, "strerror", None) or error)
    if cause not in event.notes.of(told):
        event.notes.note(told, cause)
        event.warnings.append(f"harness: what this call changes could not be recorded ({cause}), so it has no rewind.")


def end_turn(event: Event) -> None:
    """Close the prompt's own checkpoint, if it has one, and look at the calls that were not seen to end."""
    from harness.base.store import digest

    _end(event, note_path(event, PER_PROMPT))
    folder, session = f"{event.workspace.home}/.harness/{OPEN_CALLS}", digest(event.caller.session)
    if any(name.startswith(session) for name in disk.entries(folder)):
        from harness.base.store import Store
        from harness.undo.journal import notes, unseen

        unseen.settle(event.workspace, notes.paths(Store(event.workspace.home), event.caller.session), is_soon=True)


def begin_turn(event: Event) -> None:
    """Log the prompt, to which the calls that follow belong. Even with undo off, learn what must not be stored."""
    from harness.workspace.redactor import redactor_for

    redactor_for(event.workspace).learn(event.prompt)
    if _is_on(event) and not event.prompt.lstrip().startswith(NO_NEW_PROMPT):
        from harness.undo.journal import distrust_watches, prompts

        distrust_watches()
        try:
            end_turn(event)
            prompts.add(event)
        except (OSError, UserError) as error:
            tell_failure(event, error)


def stay_resident() -> None:
    """Say that this process serves many calls, so that it is worth watching work trees between them."""
    from harness.undo import journal

    journal.is_resident = journal.can_watch()


def prepare_ahead(event: Event) -> None:
    """Spare a session's first call the wait for a large repository's first checkpoint."""
    if _is_on(event):
        from harness.undo.journal import trees

        trees.prepare_ahead(event, event.workspace.current_root)


def prepare(event: Event) -> None:
    """Do the journal's work that takes too long for a hook: a first checkpoint, and packing commits."""
    from harness.undo.journal import calls, trees

    trees.prepare(calls.archive_of(event), event.workspace.cwd)


def secret_copies(home: str) -> list[str]:
    """The copies of secret files, and of commits that hold one, of every project."""
    from harness.base.store import Store
    from harness.undo import retention
    from harness.undo.journal import upkeep

    return [*retention.secret_copies(Store(home)), *upkeep.commits_with_secrets(Store(home))]


def tidy(event: Event) -> None:
    """Prune old snapshots at the start of a session, so that a secret's copy expires even if nothing is saved."""
    from harness.undo import retention
    from harness.undo.journal import unseen
    from harness.undo.snapshot_store import SnapshotStore
    from harness.workspace.projects import data_folder

    archive = SnapshotStore(event.workspace, data_folder(event.workspace, event.workspace.session_root))
    unseen.settle_old(event.workspace)
    retention.expire_secrets(archive.store)
    retention.prune_if_due(archive)
    retention.prune_idle(event.workspace)
