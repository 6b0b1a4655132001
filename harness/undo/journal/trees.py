"""The checkpoints of a call's work trees and of the repositories nested in them, and what the user is told of them."""

from __future__ import annotations

import time

from harness.base import HOUR, disk, quickjson
from harness.base.session_notes import NoteKind
from harness.base.store import digest
from harness.undo.journal import checkpoint as checkpoints
from harness.undo.journal import commits, states
from harness.undo.journal.tree import Tree, is_in_any
from harness.undo.journal.walk import CROWDED, HISTORIES, MAX_FILES, NESTED, UNREADABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.clients import Event
    from harness.undo.snapshot_store import Record, SnapshotStore

TOLD = NoteKind("uncovered")
PACK_SECONDS = 1.0  # then the packing goes on in the background
SMALL_INDEX = 1 << 17  # bytes, or about 1,500 files; with more, packing all of a repository takes too long for a hook
BACKGROUND_SECONDS = HOUR
NAMED = 3
SLOW = "a checkpoint takes over a second, so there is one per prompt: a rewind also takes what you edit during a turn"
PACKING_NS = 300 * 10**9  # a packing that has not ended by then may be started again


def are_slow(archive: SnapshotStore, roots: list[str]) -> bool:
    return any(disk.kind(_slow_mark(archive, root)) for root in roots)


def _slow_mark(archive: SnapshotStore, root: str) -> str:
    return checkpoints.latest_path(archive, digest(root)) + ".slow"


def before_call(event: Event, archive: SnapshotStore, roots: list[str], deadline: float) -> dict[str, Record]:
    """A checkpoint of each root, and of each repository that is nested in one."""
    taken: dict[str, Record] = {}
    pending = list(roots)
    for root in pending:  # it grows on the way
        if root not in taken:
            tree = Tree(archive, root, deadline)
            earlier = checkpoints.latest(archive, checkpoints.latest_path(archive, tree.key))
            taken[root] = _take(event, tree, earlier, ends_call=False)
            pending += [tree.path(name) for name, why in taken[root]["left_out"].items() if why == NESTED]
            if archive.keeps_contents:
                _keep_commits(event, tree, taken[root])
    return taken


def after_call(
    event: Event,
    archive: SnapshotStore,
    before: dict[str, Record],
    record: Record,
    deadline: float,
    is_safe: Callable[[str], bool],
) -> None:
    """Add to the call's record what has changed since its checkpoints."""
    for root, earlier in before.items():
        tree = Tree(archive, root, deadline)
        now = _take(event, tree, earlier, ends_call=True, is_safe=is_safe)
        if any(now[key] != earlier[key] for key in ("baseline", "files", "folders", "left_out", "git")):
            from harness.undo.journal import changes

            move, own_files = changes.in_repository(tree, earlier["git"], now["git"])
            record["changes"].update({**changes.between(tree, earlier, now), **own_files})
            record["repositories"].update({root: move} if move else {})
            record["new_repositories"] += changes.new_repositories(earlier, now)


def _take(
    event: Event, tree: Tree, earlier: Record, ends_call: bool, is_safe: Callable[[str], bool] | None = None
) -> Record:
    mark = _slow_mark(tree.archive, tree.root)
    try:
        checkpoint = checkpoints.take(tree, earlier, ends_call, is_safe)
    except TimeoutError:
        tree.archive.store.write(mark, b"")
        raise
    event.soon(lambda: checkpoints.keep_as_latest(tree, checkpoint, earlier))
    if checkpoints.is_slow(checkpoint):
        tree.archive.store.write(mark, b"")
    else:
        disk.remove(mark)
    if ends_call and tree.archive.keeps_contents:  # before the call, a warning would crowd the guard's own answer
        _tell_once(event, {**gaps(tree, earlier), **gaps(tree, checkpoint)})
    return checkpoint


def unwatched(checkpoint: Record, paths: list[str]) -> list[str]:
    """The paths whose changes would not show in the tree's next checkpoint."""
    root = checkpoint["root"]
    mixed = {folder for folder, facts in checkpoint["folders"].items() if facts and facts[2] == folder and folder}
    unseen = {*checkpoint["left_out"], *mixed, *HISTORIES}

    def is_watched(name: str) -> bool:
        return name in checkpoint["files"] or not is_in_any(name, unseen)

    return [path for path in paths if not (disk.within(path, root) and is_watched(disk.relative(path, root)))]


def _keep_commits(event: Event, tree: Tree, checkpoint: Record) -> None:
    git = checkpoint["git"]
    if not commits.is_due(tree, checkpoint) or _is_being_packed(tree, git):
        return
    is_first = not disk.kind(commits.folder_for(tree, git))
    is_whole = is_first and not disk.kind(git["common_dir"] + "/refs/remotes")
    try:
        if is_whole and disk.size(git["git_dir"] + "/index") > SMALL_INDEX:
            raise TimeoutError
        commits.keep(Tree(tree.archive, tree.root, time.monotonic() + PACK_SECONDS), checkpoint)
    except TimeoutError:
        tree.archive.store.write(_packing_mark(tree, git), b"")
        event.detach("checkpoint", tree.root, event.workspace.session_root)


def _packing_mark(tree: Tree, git: Record) -> str:
    return commits.folder_for(tree, git) + "/packing"


def _is_being_packed(tree: Tree, git: Record) -> bool:
    return time.time_ns() - disk.modified(_packing_mark(tree, git)) < PACKING_NS


def prepare_ahead(event: Event, root: str) -> None:
    """At a session's start, have a large repository's first checkpoint taken in the background."""
    repository = event.workspace.repository_rooted_at(root)
    is_large = repository and disk.size(repository.git_dir + "/index") > SMALL_INDEX
    if is_large and not disk.within(event.workspace.home, root):
        event.detach("checkpoint", root, event.workspace.session_root)


def prepare(archive: SnapshotStore, root: str) -> None:
    """Take a checkpoint if the tree has none, and pack its commits, however long that takes."""
    tree = Tree(archive, root, time.monotonic() + BACKGROUND_SECONDS)
    checkpoint = checkpoints.latest(archive, checkpoints.latest_path(archive, tree.key))
    if not checkpoint:
        checkpoint = checkpoints.take(tree, {})
        checkpoints.keep_as_latest(tree, checkpoint, {})
    archive.count_added()
    if checkpoint["git"]:
        commits.keep(tree, checkpoint)
        disk.remove(_packing_mark(tree, checkpoint["git"]))


def gaps(tree: Tree, checkpoint: Record) -> dict[str, str]:
    """What the journal does not cover in a tree: why, by path. The root stands for the repository's own gaps."""
    found = {tree.path(name): state["why"] for name, state in checkpoint["files"].items() if states.is_unsaved(state)}
    crowded = [name for name, why in checkpoint["left_out"].items() if why == CROWDED]
    found.update({tree.path(name): f"past {MAX_FILES:,} files" for name in crowded})
    found.update({tree.path(name): why for name, why in checkpoint["left_out"].items() if why == UNREADABLE})
    if checkpoint["git"] and disk.kind(commits.folder_for(tree, checkpoint["git"]) + commits.TOO_LARGE):
        found[checkpoint["git"]["common_dir"]] = "the commits that no remote has are too large"
    if tree.repository and not checkpoint["git"]:
        found[tree.repository.git_dir] = "git fails there, so commits and branches are not watched"
    if checkpoints.is_slow(checkpoint):
        found[tree.root] = SLOW
    return found


def _tell_once(event: Event, found: dict[str, str]) -> None:
    told = set(event.notes.of(TOLD)) if found else set()
    untold = {path: why for path, why in found.items() if quickjson.dumps(path) not in told}
    if not untold:
        return
    event.notes.note(TOLD, *map(quickjson.dumps, untold))
    from harness.text.counts import first_few
    from harness.text.display import one_line

    named = [f"{one_line(event.workspace.show(path))} ({why})" for path, why in untold.items()]
    event.warnings.append(
        f"harness: undo and rewind do not fully cover {first_few(named, NAMED)}. See `harness status`."
    )
