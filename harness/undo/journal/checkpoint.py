"""A checkpoint: all that a work tree holds which its baseline does not. It writes nothing into the tree or its `.git`.

`files` has the state of each name that is not, or may not be, as in the baseline. `folders` has those whose facts
differ from it, with None for one that is gone. `left_out` says why a name is not watched. `git` is from `git_state`.
"""

from __future__ import annotations

import time

from harness import UserError
from harness.base import disk, quickjson
from harness.undo.journal import baseline as baselines
from harness.undo.journal import git_state, states
from harness.undo.journal.keeper import Keeper
from harness.undo.journal.tree import folder_of, name_in
from harness.undo.journal.walk import OUTPUT, Walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from posix import stat_result
    from typing import Callable

    from harness.undo.journal.baseline import Baseline
    from harness.undo.journal.tree import Tree
    from harness.undo.snapshot_store import Record, SnapshotStore

SLOW_SECONDS = 1.0
SLOW_IN_A_ROW = 2  # one alone may be the first, or a busy moment
LATEST = "trees"  # the folder with each work tree's latest checkpoint
MAX_BYTES = 1 << 28
SHAPES = {
    "root": str,
    "commit": str,
    "baseline": str,
    "time": int,
    "slow": int,
    "git": dict,
    "files": (dict, dict),
    "folders": dict,
}


def latest_path(archive: SnapshotStore, key: str) -> str:
    return f"{archive.folder}/{LATEST}/{key}.json"


def latest(archive: SnapshotStore, path: str) -> Record:
    """The checkpoint in a file; empty if that is missing or damaged."""
    found = archive.store.record(path, MAX_BYTES, left_out=(dict, str), **SHAPES)
    return found if found.keys() > {*SHAPES, "left_out"} else {}


def is_slow(checkpoint: Record) -> bool:
    return bool(checkpoint.get("slow", 0) >= SLOW_IN_A_ROW)


def take(tree: Tree, earlier: Record, ends_call: bool = False, is_safe: Callable[[str], bool] | None = None) -> Record:
    """The tree as it is now, found by what has changed since `earlier`, which may be empty.

    One that `ends_call` keeps its baseline if the repository has gone, so that the two can be compared. It makes no
    copy of a secret file that is all new, if that `is_safe` until the next call.
    """
    started, moment = time.monotonic(), time.time_ns()
    keeper = Keeper(tree.workspace, tree.archive.contents, tree.deadline)
    git = git_state.read(tree, earlier.get("git", {}), keeper)
    baseline = baselines.load(tree, earlier["baseline"]) if earlier else None
    if baseline and is_safe:
        keeper.can_wait = lambda path: (
            keeper.is_all_new(path, file_state(earlier, baseline, disk.relative(path, tree.root))) and is_safe(path)
        )
    scan = None
    if baseline and (ends_call or baseline.identity == tree.identity):
        scan = _Scan(baseline, earlier, keeper)
        scan.find_touched()
    if not scan or scan.is_outgrown(git):
        scan = _first_scan(tree, earlier, git, keeper)
    checkpoint = {"root": tree.root, "git": git, **scan.finish()}
    slow = min(earlier.get("slow", 0) + 1, SLOW_IN_A_ROW) if time.monotonic() - started > SLOW_SECONDS else 0
    checkpoint.update(time=moment, slow=slow, young=moment - scan.baseline.time < baselines.YOUNG_NS)
    return checkpoint


def file_state(checkpoint: Record, baseline: Baseline, name: str) -> Record:
    if name in checkpoint["files"]:
        state: Record = checkpoint["files"][name]
        return state
    tracked = baseline.file(name)
    return in_git(baseline, *tracked) if tracked else states.absent()


def keep_as_latest(tree: Tree, checkpoint: Record, earlier: Record) -> None:
    """Give the next checkpoint a nearer start than `earlier`, if this is one."""
    if {**checkpoint, "time": 0} == {**earlier, "time": 0}:
        return
    try:
        tree.archive.store.write(latest_path(tree.archive, tree.key), quickjson.dumps(checkpoint).encode())
    except (OSError, UserError):  # on a full disk; the next one starts from an older one, and finds the same
        pass


def _first_scan(tree: Tree, earlier: Record, git: Record, keeper: Keeper) -> _Scan:
    """A scan against a new baseline. Of the earlier checkpoint, only the copies are of use."""
    commit, staged = git.get("commit", ""), list(git.get("staged", ()))
    baseline, touched = baselines.make(tree, commit, staged, earlier.get("baseline", ""))
    scan = _Scan(baseline, {"files": {}, "folders": {}, "left_out": {}}, keeper)
    scan.copies = {name: state for name, state in earlier.get("files", {}).items() if states.is_stored(state)}
    scan.touched.update(touched)
    return scan


class _Scan:
    def __init__(self, baseline: Baseline, earlier: Record, keeper: Keeper) -> None:
        self.baseline = baseline
        self.tree = baseline.tree
        self.earlier = earlier
        self.keeper = keeper
        self.walk = Walk(baseline, earlier)
        self.copies: dict[str, Record] = earlier["files"]
        self.touched: set[str] = set()

    def find_touched(self) -> None:
        self.touched.update(self.baseline.touched(bool(self.earlier.get("young")), self.walk.look_at_folders))

    def is_outgrown(self, git: Record) -> bool:
        """Whether a new baseline would leave far less to watch or to copy."""
        if not git.get("commit") or self.baseline.identity != git["identity"]:
            return False
        files = self.earlier["files"]
        has_moved = git["commit"] != self.baseline.commit
        if has_moved and (
            len(files) > baselines.MANY or not self.baseline.commit or any(map(states.is_unsaved, files.values()))
        ):
            return True
        return sum(name not in files and bool(self.baseline.file(name)) for name in self.touched) > baselines.MANY

    def finish(self) -> Record:
        walk, baseline = self.walk, self.baseline
        walk.finish()
        names = {*self.earlier["files"], *self.touched, *walk.new_files}
        gone = dict.fromkeys(baseline.folders.keys() - walk.folders.keys())
        # Git passes over a file that it fails to look at, as behind a link that leads in a circle.
        names.update([name_in(folder, leaf) for folder in gone for leaf in baseline.files_in(folder)])
        files = self._states(names)
        left_out = {name: why for name, why in walk.left_out.items() if name not in files}
        if any(name.endswith(".gitignore") and self.copies.get(name) != state for name, state in files.items()):
            for name in [name for name, why in left_out.items() if why == OUTPUT]:
                walk.folders[folder_of(name)][0] = ""  # it may be source now, so the next scan looks again
        folders = {name: facts for name, facts in walk.folders.items() if facts != baseline.folders.get(name)}
        found = {"files": files, "folders": {**folders, **gone}, "left_out": left_out}
        return {"baseline": baseline.name, "commit": baseline.commit, **found}

    def _states(self, names: set[str]) -> dict[str, Record]:
        """The state of each name. One that is gone has none, unless the baseline has it."""
        files: dict[str, Record] = {}
        found: dict[str, stat_result] = {}
        for name in names:
            status = disk.status(self.tree.path(name)) if folder_of(name) in self.walk.folders else None
            if status and states.kind_of(status) in (disk.FILE, disk.LINK):
                found[name] = status
            elif self.baseline.file(name):
                files[name] = states.absent()
        files.update({name: self.copies[name] for name in found if self._is_as_known(name, found[name])})
        files.update(self._still_in_git({name: found[name] for name in found if name not in files}))
        files.update(
            self._copied({name: status for name, status in found.items() if not _is_in_git(files, name)}, files)
        )
        return dict(sorted(files.items()))

    def _is_as_known(self, name: str, found: stat_result) -> bool:
        known = self.copies.get(name, {})
        return states.is_unchanged(known.get("stamp", ""), states.stamp(found)) and self.keeper.still_has(known)

    def _still_in_git(self, found: dict[str, stat_result]) -> dict[str, Record]:
        """The files that were only touched, or whose mode alone has changed."""
        stamps = {name: states.stamp(status) for name, status in found.items() if self._has_old_size(name, status)}
        held = self.tree.held_by([self.baseline.commit], {name: self.tree.path(name) for name in stamps})
        facts = {name: (found[name].st_mode, found[name].st_size) for name in held}
        return {name: {**in_git(self.baseline, *facts[name]), "stamp": stamps[name]} for name in held}

    def _has_old_size(self, name: str, found: stat_result) -> bool:
        mode, size = self.baseline.file(name) or (0, 0)
        return size == found.st_size and mode & disk.TYPE_BITS == states.kind_of(found) == disk.FILE

    def _copied(self, found: dict[str, stat_result], known: dict[str, Record]) -> dict[str, Record]:
        paths = {name: self.tree.path(name) for name in found}
        kept = self.keeper.keep(
            {paths[name]: status for name, status in found.items()},
            {paths[name]: known[name] for name in found if name in known},
        )
        return {name: kept[path] for name, path in paths.items()}


def _is_in_git(files: dict[str, Record], name: str) -> bool:
    return name in files and files[name]["state"] == states.IN_GIT


def in_git(baseline: Baseline, mode: int, size: int) -> Record:
    """The state of a file that has the content of the baseline's commit."""
    state = {"state": states.IN_GIT, "root": baseline.tree.root, "commit": baseline.commit, "size": size}
    return state if mode & disk.TYPE_BITS == disk.LINK else {**state, "mode": mode & states.MODE_BITS}
