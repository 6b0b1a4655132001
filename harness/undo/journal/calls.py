"""Before a call, note how things stand. After it, log what has changed."""

from __future__ import annotations

import time

from harness import UserError
from harness.base import disk
from harness.base.store import Store
from harness.undo import databases, tell_failure
from harness.undo.call_keys import PER_PROMPT, call_key, note_path, pending_name
from harness.undo.journal import log, notes, states
from harness.undo.journal.keeper import Keeper
from harness.undo.snapshot_store import WITHOUT_CONTENTS, SnapshotStore, new_id
from harness.workspace.projects import data_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.clients import Event
    from harness.guard.after_call.seen import Seen
    from harness.guard.verdict import Verdict
    from harness.undo.journal.scope import Scope
    from harness.undo.snapshot_store import Record

BEFORE_SECONDS, AFTER_SECONDS = 20.0, 8.5  # the client gives the hooks 30 and 10
SLOW_GIT_SECONDS = 5.0  # where the guard has already given up on git
HOOK_DELAY_NS = 5 * 10**9  # from the end of a command to its hook, on a busy machine


def archive_of(event: Event) -> SnapshotStore:
    if event.workspace.config().is_off("undo.enable"):
        return SnapshotStore(event.workspace, Store(event.workspace.home).path(WITHOUT_CONTENTS))
    return SnapshotStore(event.workspace, data_folder(event.workspace, event.workspace.session_root, create=True))


def begin(event: Event, verdict: Verdict, scope: Scope) -> None:
    archive, path = archive_of(event), note_path(event, call_key(event))
    deadline = time.monotonic() + (SLOW_GIT_SECONDS if event.workspace.git_timeouts else BEFORE_SECONDS)
    note = _new_note(event, archive, scope)
    note.update(_hints(event, verdict, scope))
    if scope.roots:
        from harness.undo.journal import trees

        if trees.are_slow(archive, scope.roots):
            _begin_prompt(event, archive, scope, deadline)
        else:
            note["trees"] = trees.before_call(event, archive, scope.roots, deadline)
    named = _unwatched(scope.named, note["trees"])
    note["files"] = Keeper(event.workspace, archive.contents, deadline).states_of(_with_journals(named))
    if scope.guessed:
        keeper = Keeper(event.workspace, notes.guessed_contents(archive.store, path), deadline)
        note["guessed"] = keeper.states_of(_with_journals(scope.guessed))
    if event.is_awaited():  # or the call has begun, and the cold path has noted it
        notes.write(archive.store, path, note)
        archive.count_added()


def _new_note(event: Event, archive: SnapshotStore, scope: Scope) -> Record:
    workspace = event.workspace
    roots = {workspace.current_root, *scope.roots, *filter(None, map(workspace.work_tree, scope.named[:100]))}
    note = {"id": new_id(), "start": time.time_ns(), "session": event.caller.session, **_subject(event, scope)}
    return {**note, "folder": archive.folder, "roots": sorted(roots), "trees": {}, "files": {}, "guessed": {}}


def _subject(event: Event, scope: Scope) -> Record:
    """What the journal calls the call.

    An edit's note names its `file` in any case, so that is redacted by the hook after it, which loads the redactor.
    """
    call = event.call
    if not scope.roots and disk.join(event.workspace.cwd, call.path) in scope.named:
        return {"command": call.tool, "file": call.path}
    is_shown = scope.roots and call.command  # a patch would be all contents
    return {"command": _outline(event, call.command if is_shown else f"{call.tool} {call.path}".rstrip())}


def _outline(event: Event, subject: str) -> str:
    from harness.workspace.redactor import redactor_for

    return redactor_for(event.workspace).outline(subject, log.MAX_TEXT)


def _hints(event: Event, verdict: Verdict, scope: Scope) -> Record:
    """What the guard knew of the call, for those who look at its changes."""
    kinds = {effect.kind for effect in verdict.effects}
    return {
        "foreseen": Store(event.workspace.home).read(pending_name(call_key(event))).splitlines(),
        "opaque": scope.opaque,
        "places": scope.places,
        "uses_git": not kinds.isdisjoint(("stash", "discard", "move-branch")),
        "in_background": getattr(event.call, "in_background", False),
    }


def _begin_prompt(event: Event, archive: SnapshotStore, scope: Scope, deadline: float) -> None:
    """Take one checkpoint for all the calls of this prompt. The end of the turn closes it."""
    from harness.undo.journal import trees

    path = note_path(event, PER_PROMPT)
    note = notes.read(archive.store, path) or {**_new_note(event, archive, scope), "opaque": True}
    tried = [*note.get("tried", ()), *note["trees"]]  # where git hangs, only one call of the prompt waits for it
    missing = [root for root in scope.roots if root not in tried]
    if not missing:
        return
    note.update(command="the calls of one prompt", roots=sorted({*note["roots"], *missing}), tried=tried + missing)
    try:
        note["trees"].update(trees.before_call(event, archive, missing, deadline))
    finally:
        if event.is_awaited():
            notes.write(archive.store, path, note)


def _with_journals(paths: list[str]) -> list[str]:
    return [member for path in paths for member in databases.with_journals(path)]


def _unwatched(paths: list[str], checkpoints: dict[str, Record]) -> list[str]:
    for checkpoint in checkpoints.values():
        from harness.undo.journal.trees import unwatched

        paths = unwatched(checkpoint, paths)
    return paths


def end(event: Event, path: str) -> Seen | None:
    """Log what the call changed. Returns the files among that, if a checkpoint found any."""
    note, ended = notes.read(Store(event.workspace.home), path), time.time_ns()
    if not note:
        return None
    if "file" in note:
        note["command"] = _outline(event, f"{note['command']} {note.pop('file')}")
    archive = SnapshotStore(event.workspace, disk.parent(note["folder"]))
    record = _record(event, archive, note, path)
    if not event.is_awaited():  # the cold path has the call
        return None
    earlier = _while_it_waited(event, note, record["changes"], ended)
    try:
        _store(event, archive, note, record, earlier, path)
    except OSError as error:  # the call has filled the disk. Its note stays, as if it was not seen to end
        tell_failure(event, error)
    if not (note["trees"] and record["changes"]):
        return None
    from harness.undo.journal.report import seen_in

    return seen_in(archive, note, record)


def _store(event: Event, archive: SnapshotStore, note: Record, record: Record, earlier: Record, path: str) -> None:
    if not archive.keeps_contents:
        notes.remove(path)
        return
    if record["changes"] or record["repositories"] or record["new_repositories"]:
        log.add(archive, record)
    archive.remove(note["id"])  # what was saved in case its end would not be seen
    if (earlier or record["changes"] or record["repositories"]) and (note["trees"] or note["guessed"]):
        from harness.undo.journal import losses

        losses.save(event, archive, note, record, earlier)
    event.soon(lambda: _count_and_prune(archive, record))
    if note.get("in_background"):  # it goes on, and its end will not be seen
        notes.write(archive.store, path, {**note, "id": new_id()})
    else:
        notes.remove(path)


def _count_and_prune(archive: SnapshotStore, record: Record) -> None:
    try:
        archive.count_added()
        if record["changes"]:
            from harness.undo.retention import prune_if_full

            prune_if_full(archive)
    except (OSError, UserError):  # a full disk. The call is logged, and the next one tries again
        pass


def _record(event: Event, archive: SnapshotStore, note: Record, path: str) -> Record:
    deadline = time.monotonic() + AFTER_SECONDS
    record = {key: note[key] for key in ("id", "session", "start", "command", "roots")}
    record.update(changes={}, repositories={}, new_repositories=[])
    is_safe = _out_of_reach(archive.store, path)
    if note["trees"]:
        from harness.undo.journal import trees

        trees.after_call(event, archive, note["trees"], record, deadline, is_safe)
    before = {**note["files"], **_changed_guesses(archive, note, path)}
    keeper = Keeper(event.workspace, archive.contents, deadline)
    keeper.can_wait = lambda file: keeper.is_all_new(file, before[file]) and is_safe(file)
    after = keeper.states_of(list(before))
    single = {path: [state, after[path]] for path, state in before.items() if not states.is_same(state, after[path])}
    record["changes"].update({path: list(map(states.without_stamp, pair)) for path, pair in single.items()})
    return {**record, "exact": not note["trees"], "time": time.time_ns()}


def _out_of_reach(store: Store, own_note: str) -> Callable[[str], bool]:
    """A test that no call which is still running could harm a file. Such a call's checkpoint came too early for it."""
    places: list[str] = []
    unread = [True]  # few calls make a secret file, so the others read no notes

    def is_safe(file: str) -> bool:
        if unread:
            unread.clear()
            for note in [notes.read(store, path) for path in notes.paths(store) if path != own_note]:
                places.extend([*note.get("trees", ()), *note.get("files", ())])
        return not any(disk.within(file, place) for place in places)

    return is_safe


def _changed_guesses(archive: SnapshotStore, note: Record, path: str) -> dict[str, Record]:
    changed = {file: state for file, state in note["guessed"].items() if states.differs_from_disk(file, state)}
    for state in changed.values():
        notes.keep_guessed(archive, path, state)
    return changed


def _while_it_waited(event: Event, note: Record, changes: dict[str, list[Record]], ended: int) -> Record:
    """Take out of `changes` those from before the call ran: the user may edit while it waits for their approval."""
    duration = event.outcome.milliseconds
    started = 0 if duration is None else ended - duration * 10**6 - HOOK_DELAY_NS
    if started < note["start"]:
        return {}
    return {path: changes.pop(path) for path in [path for path in changes if _changed_at(path, changes) < started]}


def _changed_at(path: str, changes: Record) -> int:
    """When the path last changed; for one that is gone, or that moved with its folder, when that did."""
    moment = disk.changed(path)
    if path != "/" and (not moment or disk.parent(path) in changes):
        return max(moment, _changed_at(disk.parent(path), changes))
    return moment
