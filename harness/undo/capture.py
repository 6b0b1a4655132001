"""Take a snapshot before a call. Git is only asked: nothing goes into the user's repository."""

from __future__ import annotations

import posix

from harness import UserError
from harness.base import disk, quickjson
from harness.base.store import Store
from harness.clients.toolcall import Patch, RemoveWorktree
from harness.guard.effects.model import Git
from harness.text.redact import redact
from harness.undo import pending_name
from harness.undo.snapshot_store import SnapshotStore, state_of
from harness.workspace import Inquiry
from harness.workspace.projects import data_folder
from harness.workspace.secrets import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.guard.rules.at_risk import AtRisk
    from harness.undo.snapshot_store import Record
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository

MAX_COMMAND = 300


def save_call(event: Event, stakes: AtRisk) -> None:
    inquiry = Inquiry(event.workspace)
    try:
        _save(event, stakes)
    except (OSError, UserError) as error:
        cause = getattr(error, "strerror", None) or error
        trouble = f"The files that this call would destroy could not be saved ({cause}), so there will be no undo."
        _tell(event, trouble, bool(stakes.deleted))
        return
    if inquiry.trouble and (stakes.staged or stakes.refs):  # files are saved without git
        trouble = f"What only git holds could not be saved ({inquiry.trouble}), so there will be no undo for that."
        _tell(event, trouble, bool(stakes.staged))


def _tell(event: Event, trouble: str, is_worth_asking: bool) -> None:
    if event.decision == "ask":
        event.reason += f"\n{trouble}"
    elif is_worth_asking and not _is_granted(event.workspace):
        allow = f"the user can run this in their own terminal: {event.workspace.cli} allow no-undo --for 1h"
        event.decision, event.reason = "ask", f"ASK [no-undo]: {trouble}\nTo stop being asked, {allow}"
    else:  # an ask for every overwrite would stop all work for as long as the disk is full
        event.warnings.append(f"harness: {trouble}")


def _is_granted(workspace: Workspace) -> bool:
    from harness.guard.overrides.grants import in_force

    return any(grant.covers("no-undo") for grant in in_force(workspace, workspace.session_root))


def _save(event: Event, stakes: AtRisk) -> None:
    workspace = event.workspace
    store, call = Store(workspace.home), event.text("tool_use_id")
    files = [] if stakes.excess(workspace) else sorted(stakes.files)
    staged = [change for repository, specs in stakes.staged for change in staged_changes(repository, specs)]
    refs = [ref for ref in (_ref(*each) for each in stakes.refs) if ref["commit"]]
    if not (files or staged or refs):
        return
    # It can be undone from where the command ran, and from each work tree that it reaches into.
    places = [*[disk.parent(path) for path in files], *[each["root"] for each in staged + refs]]
    roots = {workspace.current_root}
    roots.update(filter(None, map(workspace.work_tree, set(places))))
    effects = event.verdict.effects if event.verdict else []
    if isinstance(event.call, RemoveWorktree):  # the session ends up in the work tree that the removal runs from
        roots.update([effect.checkout.root for effect in effects if isinstance(effect, Git) and effect.checkout])
    subject = event.call.command or f"{event.call.tool} {event.call.path}".rstrip()
    command = redact(subject[: MAX_COMMAND * 20])[:MAX_COMMAND]
    earlier = store.read(pending_name(call)).splitlines() if call else []
    # Codex shows a patch in a heredoc twice, under two ids: as a command, and then as a patch.
    turn, is_patch = event.text("turn_id"), isinstance(event.call, Patch)
    if turn and is_patch and (shown := store.read(pending_name(turn))):
        earlier += shown.splitlines()
        disk.remove(store.path(pending_name(turn)))
    # Then a file that is there again is a later edit, even if the end of the call is never seen.
    only_deletes = all(
        each.kind in ("delete", "read", "run") and not getattr(each, "opaque", False) for each in effects
    )
    taken = []
    for folder in sorted({data_folder(workspace, root, create=True) for root in roots}):
        vault = SnapshotStore(workspace, folder)
        snapshot = {"command": command, "roots": sorted(roots), "refs": refs, **keep(vault, files, staged)}
        snapshot["deleted"] = sorted(stakes.deleted) if only_deletes else []
        keys = snapshot.keys() - {"command", "deleted"}
        twins = [path for path in earlier if all(store.record(path).get(key) == snapshot[key] for key in keys)]
        taken.append(twins[0] if twins else vault.path(vault.add(snapshot)))  # a hook may run twice for one call
    for name in filter(None, (call, turn if not is_patch and "*** Begin Patch" in subject else "")):
        store.write(pending_name(name), "\n".join(taken).encode("utf-8", "surrogateescape"))


def keep(vault: SnapshotStore, paths: list[str], staged: list[Record]) -> Record:
    """Store these files and staged contents, and give the parts of a snapshot that describe them."""
    workspace = vault.workspace
    files = [vault.keep_file(path, is_secret(workspace, path)) for path in paths if _is_readable(path)]
    folders = {disk.parent(path) for path in paths}
    kept = []
    for root in sorted({change["root"] for change in staged}):
        repository = workspace.repository(root)
        changes = [change for change in staged if change["root"] == root]
        blobs = _blobs(repository, [change["blob"] for change in changes if change["blob"]]) if repository else {}
        for change in changes:
            secret = is_secret(workspace, disk.join(root, change["name"]))
            kept.append(
                {**change, **vault.keep_bytes(blobs[change["blob"]], secret)} if change["blob"] in blobs else change
            )
    modes = {folder: found.st_mode & 0o7777 for folder in sorted(folders) if (found := disk.status(folder))}
    return {"files": files, "staged": kept, "folders": modes}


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
