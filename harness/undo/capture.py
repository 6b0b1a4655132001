"""Take a snapshot before a call. Git is only asked: nothing goes into the user's repository."""

from __future__ import annotations

import posix

from harness import UserError
from harness.base import disk, quickjson
from harness.base.store import Store
from harness.clients.toolcall import Patch, RemoveWorktree
from harness.formats.patches import ENVELOPE_START
from harness.guard.effects.model import Delete, GitEffect, Read, Run
from harness.text.redact import redact
from harness.undo import pending_name
from harness.undo.snapshot_store import SnapshotStore, state_of
from harness.workspace import Inquiry
from harness.workspace.projects import data_folder
from harness.workspace.secrets import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.guard.effects.model import Effect
    from harness.guard.rules.model import AtRisk
    from harness.undo.snapshot_store import Record
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository

MAX_COMMAND = 300


class Unsaved:
    """Why there will be no undo. An ask for every overwrite would stop all work for as long as the disk is full."""

    def __init__(self, message: str, is_worth_asking: bool) -> None:
        self.message = message
        self.is_worth_asking = is_worth_asking


def save_call(event: Event, risk: AtRisk, effects: list[Effect]) -> Unsaved | None:
    inquiry = Inquiry(event.workspace)
    try:
        _save(event, risk, effects)
    except (OSError, UserError) as error:
        cause = getattr(error, "strerror", None) or error
        message = f"The files that this call would destroy could not be saved ({cause}), so there will be no undo."
        return Unsaved(message, is_worth_asking=bool(risk.deleted))
    if inquiry.trouble and (risk.staged or risk.refs):  # files are saved without git
        message = f"What only git holds could not be saved ({inquiry.trouble}), so there will be no undo for that."
        return Unsaved(message, is_worth_asking=bool(risk.staged))
    return None


def _save(event: Event, risk: AtRisk, effects: list[Effect]) -> None:
    workspace = event.workspace
    files = [] if risk.excess else sorted(risk.files)
    staged, refs = _held_by_git(risk)
    if not (files or staged or refs):
        return
    roots = _roots(event, effects, files, staged + refs)
    command = redact(_subject(event)[: MAX_COMMAND * 20])[:MAX_COMMAND]
    # Then a file that is there again is a later edit, even if the end of the call is never seen.
    deleted = sorted(risk.deleted) if all(map(_writes_nothing, effects)) else []
    earlier, taken = _taken_before(event), []
    for folder in sorted({data_folder(workspace, root, create=True) for root in roots}):
        archive = SnapshotStore(workspace, folder)
        snapshot = {"command": command, "roots": roots, "refs": refs, **keep(archive, files, staged)}
        taken.append(_twin(archive, snapshot, earlier) or archive.path(archive.add({**snapshot, "deleted": deleted})))
    _note_pending(event, taken)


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


def _writes_nothing(effect: Effect) -> bool:
    if isinstance(effect, Run):
        return not effect.opaque
    return isinstance(effect, Delete) or (isinstance(effect, Read) and effect.kind == "read")


def _taken_before(event: Event) -> list[str]:
    """The snapshots that an earlier run of the hook took for this call.

    A client may show a patch in a heredoc twice in one turn, under two ids: as a command, and then as a patch.
    """
    store = Store(event.workspace.home)
    taken = store.read(pending_name(event.call_id)).splitlines() if event.call_id else []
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
    for name in filter(None, (event.call_id, event.turn_id if comes_again else "")):
        Store(event.workspace.home).write(pending_name(name), "\n".join(taken).encode("utf-8", "surrogateescape"))


def keep(archive: SnapshotStore, paths: list[str], staged: list[Record]) -> Record:
    """Store these files and staged contents, and give the parts of a snapshot that describe them."""
    files = [archive.keep_file(path, is_secret(archive.workspace, path)) for path in paths if _is_readable(path)]
    kept = []
    for root in sorted({change["root"] for change in staged}):
        kept += _keep_staged(archive, root, [change for change in staged if change["root"] == root])
    folders = sorted(set(map(disk.parent, paths)))
    modes = {folder: found.st_mode & 0o7777 for folder in folders if (found := disk.status(folder))}
    return {"files": files, "staged": kept, "folders": modes}


def _keep_staged(archive: SnapshotStore, root: str, changes: list[Record]) -> list[Record]:
    repository = archive.workspace.repository(root)
    blobs = _blobs(repository, [change["blob"] for change in changes if change["blob"]]) if repository else {}
    kept = []
    for change in changes:
        secret = is_secret(archive.workspace, disk.join(root, change["name"]))
        content = archive.keep_bytes(blobs[change["blob"]], secret) if change["blob"] in blobs else {}
        kept.append({**change, **content})
    return kept


def _is_readable(path: str) -> bool:
    return disk.kind(path) != disk.FILE or posix.access(path, posix.R_OK)


def staged_changes(repository: Repository, specs: list[str]) -> list[Record]:
    """What the index has that HEAD lacks. A staged removal has no blob."""
    fields = repository.names("diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev", "--", *specs)
    changes = []
    for header, name in zip(fields[::2], fields[1::2]):
        _, mode, _, blob, letter = header.split()
        if letter != "U" and mode != "160000":  # neither a conflict nor a submodule
            changes.append({"root": repository.root, "name": name, "mode": mode, "blob": blob if letter != "D" else ""})
    return changes


def _blobs(repository: Repository, ids: list[str]) -> dict[str, bytes]:
    output = (repository.git("cat-file", "--batch", stdin="\n".join(ids)) or "").encode("utf-8", "surrogateescape")
    blobs, at = {}, 0
    while at < len(output):
        start = output.index(b"\n", at) + 1
        blob, kind, *size = output[at:start].decode().split()
        at = start + int(size[0]) + 1 if size else start
        if kind == "blob":
            blobs[blob] = output[start : at - 1]
    return blobs


def _ref(repository: Repository, kind: str, name: str) -> Record:
    name = name if kind == "stash" else repository.stored_branch(name)
    commit = repository.commit(name if kind == "stash" else f"refs/heads/{name}")
    subject = repository.line("log", "-1", "--format=%s", commit) if commit else ""
    return {"root": repository.root, "kind": kind, "name": name, "commit": commit, "subject": redact(subject)}


def note_outcome(workspace: Workspace, note: str) -> None:
    """Record how the call left each file, which is how a later edit is told from the call's own."""
    for path in disk.read_text(note).splitlines():
        record_outcome(Store(workspace.home), path)
    disk.remove(note)


def record_outcome(store: Store, snapshot_path: str) -> None:
    try:
        states = {entry["path"]: state_of(entry["path"]) for entry in store.record(snapshot_path).get("files", ())}
        if states:
            store.write(snapshot_path.rpartition(".")[0] + ".after", quickjson.dumps(states).encode())
    except (OSError, UserError):  # the snapshot is usable without it
        pass
