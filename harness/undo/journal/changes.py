"""The difference between two checkpoints of a work tree. Each change is a pair: what was there before, and after."""

from __future__ import annotations

from harness.base import disk
from harness.undo.databases import WAL
from harness.undo.journal import baseline as baselines
from harness.undo.journal import git_state, states
from harness.undo.journal.checkpoint import file_state
from harness.undo.journal.tree import Tree, folder_of, is_in_any
from harness.undo.journal.walk import NESTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List

    from harness.undo.journal.baseline import Baseline
    from harness.undo.snapshot_store import Record

    Changes = Dict[str, List[Any]]


class Side:
    """A checkpoint together with its baseline."""

    def __init__(self, checkpoint: Record, baseline: Baseline) -> None:
        self.checkpoint = checkpoint
        self.baseline = baseline
        self.files: dict[str, Record] = checkpoint["files"]

    def folder(self, name: str) -> list[Any] | None:
        facts: list[Any] | None = self.checkpoint["folders"].get(name, self.baseline.folders.get(name))
        return facts

    def state(self, name: str) -> Record:
        if facts := self.folder(name):
            return states.folder(facts[1])
        return file_state(self.checkpoint, self.baseline, name)


def between(tree: Tree, before: Record, after: Record) -> Changes:
    """The files and folders that differ, by path. Raises LookupError if a baseline is gone."""
    if all(before[key] == after[key] for key in ("baseline", "files", "folders")):
        return {}
    old, new = _side(tree, before), _side(tree, after)
    names = {*old.files, *new.files, *before["folders"], *after["folders"]}
    alike: set[str] = set()
    if before["baseline"] != after["baseline"]:
        names |= _differing_baselines(old.baseline, new.baseline)
        alike = _alike_in_both(tree, old, new, names)
    unseen = {*before["left_out"], *after["left_out"], *_seen_in_part(old, new, names)}
    changes = {}
    for name in sorted(names - alike):
        pair = old.state(name), new.state(name)
        if _has_changed(tree.path(name), *pair) and not is_in_any(name, unseen):
            changes[tree.path(name)] = [states.without_stamp(state) for state in pair]
    for name in _databases_among([disk.relative(path, tree.root) for path in changes], old, new):
        for member in (name, name + WAL):
            changes[tree.path(member)] = [states.without_stamp(side.state(member)) for side in (old, new)]
    return changes


def _databases_among(changed: list[str], old: Side, new: Side) -> set[str]:
    """The databases with a -wal file of which a part changed. Both parts are logged: one alone says nothing."""
    owners = {name[: -len(WAL)] if name.endswith(WAL) else name for name in changed}
    logged = [name for name in owners if name + WAL in old.files or name + WAL in new.files]
    return {name for name in logged if states.is_file(old.state(name)) or states.is_file(new.state(name))}


def _side(tree: Tree, checkpoint: Record) -> Side:
    baseline = baselines.load(tree, checkpoint["baseline"])
    if not baseline:
        raise LookupError("its baseline was removed from ~/.harness/cache")
    return Side(checkpoint, baseline)


def _has_changed(path: str, old: Record, new: Record) -> bool:
    if old["state"] == states.UNSAVED and new["state"] == states.IN_GIT:
        new = {**new, "stamp": states.stamp(disk.status(path))}
    return not states.is_same(old, new)


def _differing_baselines(old: Baseline, new: Baseline) -> set[str]:
    names = {*old.folders, *new.folders}
    for folder in {*old.tables, *new.tables}:
        if old.tables.get(folder) != new.tables.get(folder):
            leaves = {leaf for leaf, _ in old.files_in(folder).items() ^ new.files_in(folder).items()}
            names.update([f"{folder}/{leaf}".lstrip("/") for leaf in leaves])
    return names | set(_differing_commits(old, new))


def _differing_commits(old: Baseline, new: Baseline) -> list[str]:
    if not (old.commit and new.commit):
        return []
    listed = new.tree.git("diff-tree", "-r", "--name-only", "--no-renames", "-z", old.commit, new.commit, "--")
    return old.all_names() if listed is None else listed.split("\0")[:-1]


def _alike_in_both(tree: Tree, old: Side, new: Side, names: set[str]) -> set[str]:
    """The names whose state has only another form, because a new baseline was made."""
    moved, alike, copies = set(_differing_commits(old.baseline, new.baseline)), set(), {}
    for name in names:
        was, now = old.state(name), new.state(name)
        if now["state"] != states.IN_GIT or was.get("mode") != now.get("mode"):
            continue
        if states.is_stored(was):
            copies[name] = tree.archive.contents.path(was)
        elif was["state"] == states.IN_GIT and name not in moved and was["size"] == now["size"]:
            alike.add(name)
    return alike | tree.held_by([new.baseline.commit], copies)


def _seen_in_part(old: Side, new: Side, names: set[str]) -> list[str]:
    """The folders of which one checkpoint watched every file, and the other only the valuable ones."""
    both = [(name, old.folder(name), new.folder(name)) for name in names]
    return [name for name, was, now in both if was and now and was[2] != now[2]]


def new_repositories(before: Record, after: Record) -> list[str]:
    """The repositories that have appeared in the tree, or at its root."""
    names = [name for name, why in after["left_out"].items() if why == NESTED and name not in before["left_out"]]
    roots = [f"{after['root']}/{name}" for name in names if folder_of(name) not in before["left_out"]]
    return roots if before["git"] or not after["git"] else [*roots, after["root"]]


def in_repository(tree: Tree, before: Record, after: Record) -> tuple[Record, Changes]:
    """How the repository's state has changed, empty if it has not; and the changes to git's own files."""
    is_gone = bool(before) and tree.identity != before["identity"]
    if is_gone and not after:
        after = _remains(before)
    if not (before and after):
        return {}, {}
    refs = [git_state.refs_of(state) for state in (before, after)] if before["refs"] != after["refs"] else [{}, {}]
    move: Record = {key: [before[key], after[key]] for key in ("head", "commit", "stashes")}
    move.update(refs=_pairs(*refs), staged=_pairs(before["staged"], after["staged"]))
    files = _own_files(before["files"], after["files"], is_gone)
    if not (is_gone or files or has_moved(move)):
        return {}, {}
    return {**move, **{key: before[key] for key in ("git_dir", "common_dir", "identity")}, "gone": is_gone}, files


def has_moved(move: Record) -> bool:
    return bool(move["refs"] or move["staged"]) or any(move[key][0] != move[key][1] for key in ("head", "stashes"))


def _remains(before: Record) -> Record:
    """What is left of a repository whose `.git` has gone. The refs of a worktree or a submodule are kept elsewhere."""
    files = {path: state for path, state in before["files"].items() if disk.kind(path)}
    kept = ("refs", "stashes") if disk.kind(before["common_dir"] + "/HEAD") else ()
    return {**git_state.NO_REFS, **{key: before[key] for key in kept}, "staged": {}, "files": files}


def _pairs(before: dict[str, Any], after: dict[str, Any]) -> Changes:
    names = sorted(before.keys() | after.keys())
    return {name: [before.get(name), after.get(name)] for name in names if before.get(name) != after.get(name)}


def _own_files(before: dict[str, Record], after: dict[str, Record], is_gone: bool) -> Changes:
    pairs = {path: [state or states.absent() for state in pair] for path, pair in _pairs(before, after).items()}
    return {
        path: [states.without_stamp(old), states.without_stamp(new)]
        for path, (old, new) in pairs.items()
        if not states.is_same(old, new) and (is_gone or not (old.get("setup") or new.get("setup")))
    }
