"""A call's changes in the form that the guard's checks after a call take."""

from __future__ import annotations

import time

from harness.base import disk
from harness.guard.after_call.seen import Seen, SeenFile
from harness.undo.journal import states
from harness.undo.journal.losses import stash_commits
from harness.undo.journal.tree import Tree, fits_a_line
from harness.workspace.objects import read_texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.undo.snapshot_store import Record, SnapshotStore

GIT_SECONDS = 1.0
MAX_TEXTS, MAX_TEXT_BYTES = 100, 1 << 18


def seen_in(archive: SnapshotStore, note: Record, record: Record) -> Seen | None:
    """The files that the call's programs changed, without those that git put in place or took away."""
    files = []
    try:
        for root in note["trees"]:
            files += _files_in(Tree(archive, root, time.monotonic() + GIT_SECONDS), note, record)
    except TimeoutError:
        return None
    return Seen(files, note.get("places", []))


def _files_in(tree: Tree, note: Record, record: Record) -> list[SeenFile]:
    inner = tuple([root + "/" for root in note["trees"] if disk.below(root, tree.root)])
    changes = {
        disk.relative(path, tree.root): pair
        for path, pair in record["changes"].items()
        if disk.below(path, tree.root) and "/.git/" not in path + "/" and not path.startswith(inner)
        if any(map(states.is_file, pair))
    }
    move = record["repositories"].get(tree.root)
    if changes and (note.get("uses_git") or move):
        for name in _by_git(tree, note["trees"][tree.root]["git"], move, changes):
            del changes[name]
    old_texts = _old_texts(tree, changes) if len(changes) <= MAX_TEXTS else {}
    return [_seen_file(tree, name, old, new, old_texts.get(name)) for name, (old, new) in changes.items()]


def _by_git(tree: Tree, before: Record, move: Record | None, changes: Record) -> set[str]:
    """The names that are now as HEAD or an earlier stash has them, or that are in conflict."""
    head = move["commit"][1] if move else before.get("commit", "")
    commits = [*filter(None, [head]), *stash_commits(before.get("stashes", [])[:3])]
    held = tree.held_by(commits, {name: tree.path(name) for name in changes})
    gone = [name for name, (_, after) in changes.items() if not states.is_file(after)]
    has_moved = not move or move["commit"][0] != head or move["stashes"][0] != move["stashes"][1]
    removed = {name for name, blobs in tree.blobs([head], gone).items() if not blobs} if has_moved else set()
    staged = move["staged"] if move else {}
    return held | removed | {name for name in changes if len(staged.get(name, [[], []])[1] or ()) > 1}


def _old_texts(tree: Tree, changes: Record) -> dict[str, str]:
    """What the files held before, where they are small."""
    texts, in_git = {}, {}
    for name, (before, _) in changes.items():
        if not states.is_file(before):
            texts[name] = ""
        elif states.is_stored(before) and disk.size(tree.archive.contents.path(before)) <= MAX_TEXT_BYTES:
            texts[name] = disk.read_text(tree.archive.contents.path(before))
        elif before["state"] == states.IN_GIT and before["size"] <= MAX_TEXT_BYTES and fits_a_line(name):
            in_git[name] = f"{before['commit']}:{name}"
    return {**texts, **read_texts(tree.git, in_git)}


def _seen_file(tree: Tree, name: str, before: Record, after: Record, old_text: str | None) -> SeenFile:
    how = "modified"
    if not states.is_file(before):
        how = "created"
    elif not states.is_file(after):
        how = "deleted"
    is_small = disk.size(tree.path(name)) <= MAX_TEXT_BYTES and disk.kind(tree.path(name)) != disk.LINK
    return SeenFile(tree.root, tree.path(name), how, old_text if is_small else None)
