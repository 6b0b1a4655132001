"""Take a snapshot before a call. Git is only asked: nothing goes into the user's repository."""

from __future__ import annotations

from harness import LimitError, UserError
from harness.base import disk, quickjson
from harness.base.store import Store
from harness.clients.toolcall import Patch, RemoveWorktree
from harness.formats.patches import ENVELOPE_START
from harness.guard.effects.model import GitEffect
from harness.guard.rules.at_risk import MAX_FILES
from harness.text.display import one_line
from harness.undo import databases
from harness.undo.call_keys import call_key, pending_name
from harness.undo.contents import is_unreadable, state_of
from harness.undo.expiring import blob_must_expire, must_expire
from harness.undo.journal.log import MAX_TEXT
from harness.undo.retention import prune_if_due
from harness.undo.snapshot_store import MAX_BYTES, SnapshotStore, outcome_path
from harness.workspace import Inquiry
from harness.workspace.objects import read_objects
from harness.workspace.projects import data_folder
from harness.workspace.redactor import redactor_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.guard.effects.model import Effect
    from harness.guard.rules.model import AtRisk
    from harness.undo.snapshot_store import Record
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository


class Unsaved:
    """Why there will be no undo. An ask for every overwrite would stop all work for as long as the disk is full."""

    def __init__(self, message: str, is_worth_asking: bool) -> None:
        self.message = message
        self.is_worth_asking = is_worth_asking


def save_call(event: Event, risk: AtRisk, effects: list[Effect]) -> Unsaved | None:
    inquiry = Inquiry(event.workspace)
    try:
        files, left_out = _savable(event.workspace, sorted(risk.files))
        _save(event, risk, effects, files, left_out)
    except (OSError, UserError, LimitError) as error:
        cause = getattr(error, "strerror", None) or error
        message = f"The files that this call would destroy could not be saved ({cause}), so there will be no undo."
        return Unsaved(message, is_worth_asking=bool(risk.deleted))
    if inquiry.blind_spot and (risk.staged or risk.refs):  # files are saved without git
        message = f"What only git holds could not be saved ({inquiry.blind_spot}), so there will be no undo for that."
        return Unsaved(message, is_worth_asking=bool(risk.staged))
    return _untold(event.workspace, risk, left_out)


def _savable(workspace: Workspace, paths: list[str]) -> tuple[list[str], list[str]]:
    """The paths that a snapshot has room for, smallest first; and those that are too large or cannot be read."""
    if len(paths) > MAX_FILES:
        return [], []
    room = workspace.config().snapshot_megabytes() << 20
    files, left_out = [], []
    for size, group in sorted((sum(map(disk.size, group)), group) for group in databases.grouped(paths)):
        if size > room or any(map(is_unreadable, group)):
            left_out += group
        else:
            files += group
            room -= size
    return sorted(files), sorted(left_out)


def _untold(workspace: Workspace, risk: AtRisk, left_out: list[str]) -> Unsaved | None:
    """What to say of the files that were left out. Of an excess in size, the guard has told already."""
    unreadable = list(filter(is_unreadable, left_out))
    if not unreadable and (risk.excess or not left_out):
        return None
    from harness.text.counts import first_few

    names = first_few([workspace.show(path) for path in unreadable or left_out], 1)
    cause = "no permission to read" if unreadable else "too large, counting a database's journal"
    message = f"{one_line(names)} could not be saved ({cause}), so there will be no undo for that."
    return Unsaved(message, is_worth_asking=bool(risk.deleted))


def _save(event: Event, risk: AtRisk, effects: list[Effect], files: list[str], left_out: list[str]) -> None:
    workspace = event.workspace
    staged, refs = _held_by_git(risk)
    if not (files or staged or refs):
        return
    roots = _roots(event, effects, files, staged + refs)
    command = redactor_for(workspace).outline(_subject(event), MAX_TEXT)
    earlier, taken = _taken_before(event), []
    folders = sorted({data_folder(workspace, root, create=True) for root in roots})
    archives = [SnapshotStore(workspace, folder) for folder in folders]
    for archive in archives:
        snapshot = {
            "command": command,
            "roots": roots,
            "session": event.caller.session,
            "refs": refs,
            "unsaved": left_out,
            **keep(archive, files, staged),
        }
        taken.append(_twin(archive, snapshot, earlier) or archive.path(archive.add(snapshot)))
    _note_pending(event, taken)
    for archive in archives:
        prune_if_due(archive)


def _held_by_git(risk: AtRisk) -> tuple[list[Record], list[Record]]:
    """The records of the staged changes and of the refs that are at risk."""
    staged = [change for repository, specs in risk.staged for change in staged_changes(repository, specs)]
    refs = [_ref(repository, way, name) for repository, way, name in risk.refs]
    return staged, [ref for ref in refs if ref["commit"]]


def _roots(event: Event, effects: list[Effect], files: list[str], in_git: list[Record]) -> list[str]:
    """Where the call can be undone from: where it ran, and each work tree that it reaches into."""
    workspace = event.workspace
    places = {*map(disk.parent, files), *[record["root"] for record in in_git]}
    roots = {workspace.current_root, *filter(None, map(workspace.work_tree, places))}
    if isinstance(event.call, RemoveWorktree):  # the session ends up in the work tree that the removal runs from
        roots.update([effect.checkout.root for effect in effects if isinstance(effect, GitEffect) and effect.checkout])
    return sorted(roots)


def _subject(event: Event) -> str:
    return event.call.command or f"{event.call.tool} {event.call.path}".rstrip()


def _taken_before(event: Event) -> list[str]:
    """The snapshots that an earlier run of the hook took for this call.

    A client may show a patch in a heredoc twice in one turn, under two ids: as a command, and then as a patch.
    """
    store = Store(event.workspace.home)
    taken = store.read(pending_name(call_key(event))).splitlines()
    if event.turn_id and isinstance(event.call, Patch) and (shown := store.read(pending_name(event.turn_id))):
        taken += shown.splitlines()
        disk.remove(store.path(pending_name(event.turn_id)))
    return taken


def _twin(archive: SnapshotStore, snapshot: Record, earlier: list[str]) -> str:
    """The one of the `earlier` snapshots that holds the same; empty if none."""
    keys = snapshot.keys() - {"command"}
    records = {path: archive.store.record(path) for path in earlier}
    return next((path for path, record in records.items() if all(record.get(key) == snapshot[key] for key in keys)), "")


def _note_pending(event: Event, taken: list[str]) -> None:
    comes_again = not isinstance(event.call, Patch) and ENVELOPE_START in _subject(event)
    for name in filter(None, (call_key(event), event.turn_id if comes_again else "")):
        Store(event.workspace.home).write(pending_name(name), "\n".join(taken).encode("utf-8", "surrogateescape"))


def keep(archive: SnapshotStore, paths: list[str], staged: list[Record]) -> Record:
    """Store these files and staged contents, and give the parts of a snapshot that describe them."""
    files = [entry for group in databases.grouped(paths) for entry in _keep_file(archive, group[0])]
    kept = []
    for root in sorted({change["root"] for change in staged}):
        kept += _keep_staged(archive, root, [change for change in staged if change["root"] == root])
    return {"files": files, "staged": kept, "folders": folder_modes(paths)}


def _keep_file(archive: SnapshotStore, path: str) -> list[Record]:
    secret = must_expire(archive.workspace, path)
    if databases.is_database(path):
        return databases.keep_database(archive.contents, path, secret)
    return [archive.contents.keep_file(path, secret)]


def folder_modes(paths: list[str]) -> dict[str, int]:
    """The mode of every folder above the paths."""
    folders = set()
    for path in paths:
        while (path := disk.parent(path)) not in folders:
            folders.add(path)
    return {folder: found.st_mode & 0o7777 for folder in sorted(folders) if (found := disk.status(folder))}


def _keep_staged(archive: SnapshotStore, root: str, changes: list[Record]) -> list[Record]:
    repository = archive.workspace.repository(root)
    ids = [change["blob"] for change in changes if change["blob"]]
    blobs = read_objects(repository.git, ids) if repository else {}
    kept = []
    for change in changes:
        secret = blob_must_expire(archive.workspace, disk.join(root, change["name"]), blobs.get(change["blob"], b""))
        content = archive.contents.keep_bytes(blobs[change["blob"]], secret) if change["blob"] in blobs else {}
        kept.append({**change, **content})
    return kept


def staged_changes(repository: Repository, specs: list[str]) -> list[Record]:
    """What the index has that HEAD lacks. A staged removal has no blob."""
    from harness.workspace.git import raw_changes

    output = repository.git("diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev", "--", *specs)
    changes = []
    for change in raw_changes(output):
        if change.letter != "U" and change.mode != "160000":  # neither a conflict nor a submodule
            blob = "" if change.letter == "D" else change.blob
            changes.append({"root": repository.root, "name": change.name, "mode": change.mode, "blob": blob})
    return changes


def _ref(repository: Repository, kind: str, name: str) -> Record:
    name = name if kind == "stash" else repository.stored_branch(name)
    commit = repository.commit(name if kind == "stash" else f"refs/heads/{name}")
    subject = repository.line("log", "-1", "--format=%s", commit) if commit else ""
    subject = redactor_for(repository.workspace).text(subject)
    return {"root": repository.root, "kind": kind, "name": name, "commit": commit, "subject": subject}


def note_outcome(workspace: Workspace, note: str) -> None:
    """Record how the call left each file, which is how a later edit is told from the call's own."""
    for path in disk.read_text(note).splitlines():
        record_outcome(Store(workspace.home), path)
    disk.remove(note)


def record_outcome(store: Store, snapshot_path: str) -> None:
    try:
        if snapshot := store.record(snapshot_path, MAX_BYTES):
            paths = [path for entry in snapshot.get("files", ()) for path in databases.with_journals(entry["path"])]
            states = {path: state_of(path) for path in dict.fromkeys(paths)}
            store.write(outcome_path(snapshot_path), quickjson.dumps(states).encode())
    except (OSError, UserError):  # the snapshot is usable without it
        pass
