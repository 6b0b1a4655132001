"""What a call was seen to destroy becomes a snapshot, so that `harness undo` has it whatever program did it."""

from __future__ import annotations

import time

from harness.base import disk
from harness.base.session_notes import NoteKind
from harness.base.store import digest
from harness.undo.journal import log, states
from harness.undo.journal.git_state import INTENT_TO_ADD, added_stashes, dropped_stashes, stash_ids
from harness.undo.journal.tree import Tree
from harness.undo.snapshot_store import new_id
from harness.workspace.redactor import Redactor, redactor_for
from harness.workspace.repository import branch_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.undo.journal.changes import Changes
    from harness.undo.snapshot_store import Record, SnapshotStore

TOLD = NoteKind("destroyed")
GIT_SECONDS = 1.0
MAX_COMPARED = 1 << 24
NAMED = 5


def save(event: Event, archive: SnapshotStore, note: Record, record: Record, earlier: Changes) -> None:
    """Make or extend the call's snapshot. `earlier` are changes that seem to be from before the call ran."""
    if record["changes"] or record["repositories"]:
        _save_seen(event, archive, note, record)
    if earlier:
        from harness.undo.journal.unseen import save_unseen

        save_unseen(archive, note, {path: pair[0] for path, pair in earlier.items()}, new_id())


def _save_seen(event: Event, archive: SnapshotStore, note: Record, record: Record) -> None:
    lost = _lost_files(archive, note, record)
    refs, staged = (
        _lost_in_git(record, redactor_for(archive.workspace))
        if note.get("opaque") and not note.get("uses_git")
        else ([], [])
    )
    is_gone = any(move["gone"] for move in record["repositories"].values()) and bool(note.get("opaque"))
    if not (lost or refs or staged or is_gone):
        return
    from harness.undo.journal.extract import write_snapshots

    overwritten = _overwritten(record) if note.get("opaque") else {}
    parts = {"files": {**overwritten, **lost}, "refs": refs, "staged": staged, "is_whole": is_gone}
    name, unforeseen = write_snapshots(archive, note, record, parts)
    if note.get("opaque"):
        _tell(event, archive, record, [path for path in lost if path in unforeseen], name, is_gone)


def _lost_files(archive: SnapshotStore, note: Record, record: Record) -> dict[str, Record]:
    """The earlier state of each only copy whose content is now nowhere: not moved, not added to, and not in git."""
    living = {after["state"] for _, after in record["changes"].values()}
    own = tuple([move["git_dir"] + "/" for move in record["repositories"].values()])
    lost = {
        path: before
        for path, (before, after) in record["changes"].items()
        if states.is_copy(before)
        if before["state"] not in living and not path.startswith(own) and not _was_added_to(archive, before, after)
    }
    for root, checkpoint in note["trees"].items():
        for path in _held_by_git(archive, checkpoint, record["repositories"].get(root), lost):
            del lost[path]
    return lost


def _was_added_to(archive: SnapshotStore, before: Record, after: Record) -> bool:
    if not (states.is_stored(before) and states.is_stored(after)):
        return False
    old = disk.read_bytes(archive.contents.path(before), MAX_COMPARED)
    return len(old) < MAX_COMPARED and disk.read_bytes(archive.contents.path(after), len(old)) == old


def _held_by_git(archive: SnapshotStore, checkpoint: Record, move: Record | None, lost: Record) -> list[str]:
    """Those of the lost files that were committed since the baseline, or that the call committed or stashed."""
    root, git = checkpoint["root"], checkpoint["git"]
    commits = [git["commit"]] if git and git["commit"] != checkpoint["commit"] else []
    if move:
        commits += [move["commit"][1], *[after for _, after in move["refs"].values() if after][:NAMED]]
        commits += stash_commits(added_stashes(move))
    return _held_by(archive, root, list(filter(None, commits)), lost)


def _held_by(archive: SnapshotStore, root: str, commits: list[str], files: dict[str, Record]) -> list[str]:
    """The paths at which one of the commits has the content of our copy."""
    inside = [path for path, state in files.items() if disk.below(path, root) and states.is_stored(state)]
    copies = {disk.relative(path, root): archive.contents.path(files[path]) for path in inside}
    try:
        held = Tree(archive, root, time.monotonic() + GIT_SECONDS).held_by(commits, copies)
    except TimeoutError:
        return []
    return [f"{root}/{name}" for name in held]


def stash_commits(stashes: list[str]) -> list[str]:
    """The commits that hold the files of these stashes: the tracked ones, and the untracked."""
    return [commit + part for commit in stash_ids(stashes) for part in ("", "^3")]


def _overwritten(record: Record) -> dict[str, Record]:
    """All that an unknown program changed or deleted: taking back half of its work would leave a mixture.

    If it moved HEAD, the committed files went with that, and stay.
    """
    moved = tuple([root + "/" for root, move in record["repositories"].items() if len({*move["commit"]}) > 1])
    own = tuple([move["git_dir"] + "/" for move in record["repositories"].values()])
    return {
        path: before
        for path, (before, after) in record["changes"].items()
        if states.is_file(before) and after["state"] != states.FOLDER and not path.startswith((*moved, *own))
    }


def _lost_in_git(record: Record, redactor: Redactor) -> tuple[list[Record], list[Record]]:
    """The branches and stashes that were dropped, and the staged contents that were, as a snapshot has them."""
    refs, staged = [], []
    for root, move in record["repositories"].items():
        dropped = [stash.partition(" ") for stash in dropped_stashes(move)]
        for commit, _, subject in dropped:
            refs.append(_ref(root, "stash", "stash", commit, redactor.text(subject, log.MAX_TEXT)))
        for name, (before, after) in move["refs"].items():
            if not after and name.startswith("refs/heads/"):
                refs.append(_ref(root, "branch", branch_name(name), before, "deleted"))
        staged += _unstaged(root, move)
    return refs, staged


def _ref(root: str, kind: str, name: str, commit: str, subject: str) -> Record:
    return {"root": root, "kind": kind, "name": name, "commit": commit, "subject": subject}


def _unstaged(root: str, move: Record) -> list[Record]:
    if move["commit"][0] != move["commit"][1] or move["stashes"][0] != move["stashes"][1]:
        return []
    rows = {name: before[0] for name, (before, after) in move["staged"].items() if before and after is None}
    fields = {name: row.split() for name, row in rows.items() if row != INTENT_TO_ADD and row.endswith(" 0")}
    return [{"root": root, "name": name, "mode": mode, "blob": blob} for name, (mode, blob, _) in fields.items()]


def _tell(event: Event, archive: SnapshotStore, record: Record, lost: list[str], name: str, is_gone: bool) -> None:
    """Tell the agent, once for each file, of destroyed work that the session did not make."""
    workspace, told = event.workspace, set(event.notes.of(TOLD))
    paths = _not_the_sessions(archive, record, [path for path in lost if digest(path) not in told])
    paths = [path for path in paths if not _is_database_in_use(path)]
    paths += [move["git_dir"] for move in record["repositories"].values() if move["gone"] and is_gone]
    if not paths:
        return
    event.notes.note(TOLD, *map(digest, paths))
    from harness.text.counts import first_few
    from harness.text.display import one_line

    names = first_few([one_line(workspace.show(path)) for path in paths], NAMED)
    root = record["roots"][0]
    where = "" if disk.kind(root) else f" --project {workspace.quote(root)}"
    event.tell(
        f"NOTICE [undo]: that call overwrote or deleted unsaved work that this session did not make: {names}.\n"
        f"If that was not meant, tell the user. This brings it back: {workspace.cli} undo {name} --yes{where}"
    )


def _is_database_in_use(path: str) -> bool:
    """Whether it is a database, or its journal, that is still there. Any run of the app changes those."""
    from harness.undo.databases import is_database, owner_by_name

    return is_database(path) or is_database(owner_by_name(path))


def _not_the_sessions(archive: SnapshotStore, record: Record, paths: list[str]) -> list[str]:
    """Those of the paths that held unsaved work before the session's own calls first changed them."""
    first: dict[str, Record] = {}
    for call in filter(log.is_call, log.read(archive, log.path_of(archive, record["session"])) if paths else ()):
        for path in call["changes"].keys() & paths:
            first.setdefault(path, call["changes"][path][0])
    unsaved = {path: state for path, state in first.items() if state["state"] not in (states.ABSENT, states.IN_GIT)}
    # An edit tool copies its file even if that is committed.
    committed = [path for root in record["roots"] for path in _held_by(archive, root, ["HEAD"], unsaved)]
    return sorted(unsaved.keys() - committed)
