"""Which work is the agent's own, by the journal of its session since the latest prompt."""

from __future__ import annotations

import time

from harness.base import disk
from harness.undo.journal import log, states
from harness.undo.journal.git_state import added_stashes, dropped_stashes, stash_ids
from harness.undo.journal.tree import Tree
from harness.undo.snapshot_store import SnapshotStore
from harness.workspace import once
from harness.workspace.own_work import OwnWork
from harness.workspace.projects import data_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.undo.snapshot_store import Record
    from harness.workspace import Workspace

GIT_SECONDS = 1.0


@once
def work_of(workspace: Workspace, session: str) -> OwnWork:
    archive = SnapshotStore(workspace, data_folder(workspace, workspace.session_root))
    records = log.read(archive, log.path_of(archive, session)) if session else []
    # A session that starts from an approved plan has no prompt before its first turn.
    began = max([record["time"] for record in records if not log.is_call(record)], default=0)
    turn = Turn(archive)
    for call in [record for record in records if log.is_call(record) and record["start"] >= began]:
        turn.follow(call)
    return turn


class Turn(OwnWork):
    """`runs` has, for each path, where the calls' latest unbroken changes began and ended. `mixed` have had others'."""

    def __init__(self, archive: SnapshotStore) -> None:
        self.archive = archive
        self.runs: dict[str, tuple[Record, Record]] = {}
        self.mixed: set[str] = set()
        self.staged: set[str] = set()
        self.made: set[str] = set()  # commits and stashes
        self.first_commits: dict[str, str] = {}  # by root, where HEAD was before the turn moved it

    def follow(self, call: Record) -> None:
        brings_others = call.get(log.TAKES_BACK) or self._brings_others_work(call)
        for path, (before, after) in call["changes"].items():
            is_unbroken = self._continues(path, before)
            if brings_others or (path in self.runs and not is_unbroken and not _needs_no_copy(self.runs[path][1])):
                self.mixed.add(path)
            self.runs[path] = (self.runs[path][0] if is_unbroken else before, after)
        for root, move in call["repositories"].items():
            self._follow_git(root, move)

    def _continues(self, path: str, before: Record) -> bool:
        return path in self.runs and states.is_same(self.runs[path][1], before)

    def _brings_others_work(self, call: Record) -> bool:
        """Whether what the call wrote may be the user's, from a file that it moved or a stash that it popped."""
        moves = call["repositories"].values()
        if not all(self.made.issuperset(stash_ids(dropped_stashes(move))) for move in moves):
            return True
        gone = [(path, before) for path, (before, after) in call["changes"].items() if not after["state"]]
        unsaved = [(path, before) for path, before in gone if not _needs_no_copy(before)]
        return any(
            path in self.mixed or not self._continues(path, before) or not _needs_no_copy(self.runs[path][0])
            for path, before in unsaved
        )

    def _follow_git(self, root: str, move: Record) -> None:
        self.first_commits.setdefault(root, move["commit"][0])
        tips = {after for _, after in move["refs"].values()} - {before for before, _ in move["refs"].values()}
        self.made.update(stash_ids(added_stashes(move)), tips)
        for name, (before, after) in move["staged"].items():
            if before is None and after is not None:
                self.staged.add(f"{root}/{name}")

    def files(self, paths: list[str]) -> set[str]:
        intact = [path for path in paths if path in self.runs and self._is_as_left(path)]
        return self._begun_here(intact) - self._staged_by_others(intact)

    def commits(self, ids: list[str], paths: list[str]) -> bool:
        begun = self._begun_here([path for path in paths if path in self.runs])
        return self.made.issuperset(ids) and begun.issuperset(paths)

    def _is_as_left(self, path: str) -> bool:
        after = self.runs[path][1]
        return states.is_file(after) and not states.differs_from_disk(path, after)

    def _begun_here(self, paths: list[str]) -> set[str]:
        """The paths at which nothing was unsaved before the calls changed them, and which nobody else has touched."""
        starts = {path: self.runs[path][0] for path in paths if path not in self.mixed}
        begun = {path for path, start in starts.items() if _needs_no_copy(start)}
        # An edit tool copies its file even if that is committed.
        copies = {path: self.archive.contents.path(start) for path, start in starts.items() if states.is_stored(start)}
        for root, inside in self._by_work_tree(list(copies)).items():
            commits = list(filter(None, [self.first_commits.get(root, "HEAD")]))
            held = self._tree(root).held_by(commits, {disk.relative(path, root): copies[path] for path in inside})
            begun.update([f"{root}/{name}" for name in held])
        return begun

    def _staged_by_others(self, paths: list[str]) -> set[str]:
        staged: set[str] = set()
        for root in self._by_work_tree(paths):
            listed = self._tree(root).git("diff", "--cached", "--name-only", "--no-renames", "-z")
            staged.update(paths if listed is None else [f"{root}/{name}" for name in listed.split("\0")])
        return staged - self.staged

    def _by_work_tree(self, paths: list[str]) -> dict[str, list[str]]:
        roots: dict[str, list[str]] = {}
        for path in paths:
            roots.setdefault(self.archive.workspace.work_tree(disk.parent(path)), []).append(path)
        return {root: inside for root, inside in roots.items() if root}

    def _tree(self, root: str) -> Tree:
        return Tree(self.archive, root, time.monotonic() + GIT_SECONDS)


def _needs_no_copy(state: Record) -> bool:
    return state["state"] in (states.ABSENT, states.FOLDER, states.IN_GIT)
