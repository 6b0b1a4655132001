"""What HEAD, the branches, the stashes and the index of a work tree would be without the calls.

The result is a move, in the form in which the journal logs one: each part as it is now, and as it would be.
"""

from __future__ import annotations

import operator
from typing import Any

from harness import UserError
from harness.base import disk
from harness.undo.journal import git_state
from harness.undo.journal.changes import has_moved
from harness.undo.journal.keeper import Keeper
from harness.undo.journal.tree import Tree
from harness.undo.rewind.chains import HEAD, REF, STAGED, STASHES, Link, Thing, go_back
from harness.undo.rewind.sources import Sources
from harness.undo.snapshot_store import Record
from harness.workspace.repository import branch_name

FOREVER = 1e9
BRANCHES = "refs/heads/"
# The reflog's words for a commit that only arrived here, and was not made here.
ARRIVALS = ("checkout:", "reset:", "branch:", "clone:", "fetch", "harness rewind")


class RepositoryPlan:
    """`first` is the earliest logged move of the work tree. `notes` say what stays, and why."""

    def __init__(self, root: str, first: Record, links: dict[Thing, list[Link]], sources: Sources) -> None:
        self.root = root
        self.first = first
        self.links = links
        self.sources = sources
        self.notes: list[str] = []
        self.is_lost = sources.is_lost(root)
        self.now = self._state_now()
        self.refs = git_state.refs_of(self.now)
        self.git = sources.git(root)
        self.reached_its_commit = True

    def _state_now(self) -> Record:
        archive = self.sources.archive
        nothing = {**git_state.NO_REFS, "staged": {}}
        if not disk.kind(self.root + "/.git") or not archive.workspace.repository(self.root):
            return nothing if self.is_lost else {**nothing, **self._shared_state()}
        state = git_state.read(
            Tree(archive, self.root, FOREVER), {}, Keeper(archive.workspace, archive.contents, FOREVER)
        )
        if not state and not self.is_lost:
            raise UserError(
                f"git fails in {archive.workspace.show(self.root)}, so nothing was changed. Try `git status`."
            )
        return state or nothing

    def _shared_state(self) -> Record:
        """The refs and stashes that a removed worktree shared with the others."""
        git = self.sources.git(self.root)
        refs = git(*git_state.LIST_REFS)
        return {"refs": refs, "stashes": git.ask(*git_state.LIST_STASHES).splitlines()}

    def move(self, owns_refs: bool) -> Record:
        """The move; empty if nothing would change. Of the work trees of one repository, only one `owns_refs`."""
        now, common_dir = self.now, self.first["common_dir"]
        head, wanted = self._back(Thing(HEAD, self.root), [now["head"], now["commit"]], _stay)
        refs = self._refs(head, wanted) if owns_refs else {}
        head, commit = self._head(head, wanted, refs)
        self.reached_its_commit = commit == wanted
        stashes = (
            self._back(Thing(STASHES, common_dir), now["stashes"], _merge_stashes) if owns_refs else now["stashes"]
        )
        move = {
            **{key: self.first[key] for key in ("git_dir", "common_dir")},
            **{"head": [now["head"], head], "commit": [now["commit"], commit], "refs": refs},
            **{"stashes": [now["stashes"], stashes], "staged": self._staged(), "gone": False},
        }
        return move if has_moved(move) else {}

    def _back(self, thing: Thing, now: Any, merge: Any) -> Any:
        return go_back(now, self.links.get(thing, []), operator.eq, merge)

    def _refs(self, head: str, commit: str) -> dict[str, list[str | None]]:
        """The branches and tags that move. `head` and `commit` are where HEAD would go."""
        things = [thing for thing in self.links if thing[:2] == (REF, self.first["common_dir"])]
        elsewhere = self._checked_out_elsewhere() if things else set()
        moves = {}
        for thing in things:
            name, now = thing.name, self.refs.get(thing.name)
            target = self._ref_target(thing, now)
            if target != now and name in elsewhere:
                self.notes.append(f"{_called(name)} stays: another worktree has it checked out.")
            elif target != now and (target or name != head or not commit):
                moves[name] = [now, target]
        return moves

    def _ref_target(self, thing: Thing, now: str | None) -> str | None:
        def has_moved_on(current: str | None, *_: object) -> str | None:
            self.notes.append(f"{_called(thing.name)} is not moved back past what somebody else did to it since.")
            return current

        target: str | None = self._back(thing, now, has_moved_on)
        pushed = self._newest_pushed(now, target) if now and target != now and not self.is_lost else ""
        if pushed:
            self.notes.append(f"{_called(thing.name)} is not moved back past {pushed[:10]}, which was pushed.")
        return (pushed if thing.name.startswith(BRANCHES) else now) if pushed else target

    def _newest_pushed(self, now: str, target: str | None) -> str:
        """The newest commit that the ref would lose and a remote has. Commits that were only pulled do not count."""
        lost = ("rev-list", "--topo-order", now, *([f"^{target}"] if target else self._older_history()))
        local = set(self.git.ask(*lost, "--not", "--remotes", "--").split())
        pushed = [commit for commit in self.git.ask(*lost, "--").split() if commit not in local]
        if not pushed:
            return ""
        entries = [
            line.partition(" ") for line in self.git.ask("log", "-g", "--format=%H %gs", "HEAD", "--").split("\n")
        ]
        made = {commit for commit, _, what in entries if not _is_arrival(what)}
        return pushed[0] if not made.isdisjoint(pushed) or entries == [("", "", "")] else ""

    def _older_history(self) -> list[str]:
        """What limits the commits of a ref that the calls made: the commit that HEAD was at before them."""
        return [f"^{commit}" for commit in self.first["commit"][:1] if commit]

    def _checked_out_elsewhere(self) -> set[str]:
        if self.is_lost:
            return set()
        listed = self.git.ask("for-each-ref", "--format=%(refname) %(worktreepath)", "refs/heads").split("\n")
        places = [line.partition(" ") for line in listed]
        taken = {name for name, _, place in places if place and disk.kind(place + "/.git")}
        return taken - {self.now["head"]}

    def _head(self, head: str, commit: str, refs: dict[str, list[str | None]]) -> tuple[str, str]:
        """Where HEAD ends up, and at which commit, given where it should go and how the refs move."""

        def tip(name: str) -> str:
            return (refs[name][1] if name in refs else self.refs.get(name)) or "" if name.startswith("refs/") else name

        is_free = head == self.now["head"] or head not in self._checked_out_elsewhere()
        if is_free and (tip(head) or not commit):
            return head, tip(head)
        self.notes.append(f"{_called(head)} is gone, or checked out in another worktree, so HEAD stays.")
        if self.now["head"] in refs and not refs[self.now["head"]][1]:
            del refs[self.now["head"]]
        return self.now["head"], tip(self.now["head"])

    def _staged(self) -> dict[str, list[Any]]:
        moves = {}
        for thing in [thing for thing in self.links if thing[:2] == (STAGED, self.root)]:
            now = self.now["staged"].get(thing.name)
            target = self._back(thing, now, _stay)
            if target != now and (target is None or self.reached_its_commit):
                moves[thing.name] = [now, target]
        return moves


def _stay(now: Any, *_: object) -> Any:
    return now


def _merge_stashes(now: list[str], before: list[str], after: list[str]) -> list[str]:
    """The stashes without those that were added, and with the dropped ones back in their places. Newest first."""
    kept = [stash for stash in now if stash in before or stash not in after]
    for at, stash in reversed(list(enumerate(before))):
        if stash not in after and stash not in kept:
            older = [kept.index(other) for other in before[at + 1 :] if other in kept]
            kept.insert(min(older, default=len(kept)), stash)
    return kept


def _is_arrival(what: str) -> bool:
    step = what.partition(":")[0]
    return (
        what.startswith(ARRIVALS) or what.endswith("Fast-forward") or step.endswith(("(start)", "(finish)", "(abort)"))
    )


def _called(ref: str) -> str:
    return f"The branch {branch_name(ref)}" if ref.startswith(BRANCHES) else f"The tag {ref.split('/', 2)[-1]}"
