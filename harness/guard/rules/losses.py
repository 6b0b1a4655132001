"""What an effect would lose. The rules ask about it, and undo saves it."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.git_effects import (
    Clean,
    Commit,
    DiscardChanges,
    GiveUp,
    Overwrite,
    RemoveWorktrees,
    Stage,
    Stash,
    Unstash,
)
from harness.guard.effects.model import UNKNOWN, GitEffect
from harness.workspace.only_copy import (
    HIDDEN,
    IGNORED,
    MODIFIED,
    STAGED,
    UNTRACKED,
    in_pathspecs,
    only_copies,
)
from harness.workspace.status import read_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Union

    from harness.guard.effects.model import Effect
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository
    from harness.workspace.status import Change

    FileDiscard = Union[DiscardChanges, GiveUp, Overwrite, Clean, RemoveWorktrees]

FILE_DISCARDS = (DiscardChanges, GiveUp, Overwrite, Clean, RemoveWorktrees)
WOULD_REMOVE = "Would remove "


def listed(workspace: Workspace, paths: Iterable[str]) -> str:
    """A few of the paths, for a message."""
    from harness.text.counts import first_few

    names = [
        disk.relative(path, workspace.project) if workspace.in_project(path) else workspace.show(path) for path in paths
    ]
    return first_few(names)


def real_repository(effect: GitEffect, workspace: Workspace) -> Repository | None:
    """The repository that the effect works on, unless that is scratch, or a work tree that the call itself makes."""
    checkout = effect.checkout
    if not checkout or not checkout.repository or checkout.root != checkout.repository.root:
        return None
    return None if workspace.is_scratch(checkout.root) else checkout.repository


def in_work_tree(effects: Iterable[GitEffect], root: str) -> list[GitEffect]:
    return [effect for effect in effects if effect.checkout and effect.checkout.root == root]


def discarded_files(effect: FileDiscard, repository: Repository) -> dict[str, str]:
    """The only copies that the effect would destroy, each with the reason why git lacks it."""
    if isinstance(effect, RemoveWorktrees):
        return only_copies(repository.workspace, [root for root in effect.names if UNKNOWN not in root])
    if isinstance(effect, Clean):
        return only_copies(repository.workspace, cleaned(effect, repository))
    if isinstance(effect, Overwrite):
        taken = (UNTRACKED, IGNORED) if effect.is_forced else (IGNORED,)
        return {path: why for path, why in only_copies(repository.workspace, effect.paths).items() if why in taken}
    if isinstance(effect, GiveUp):
        from harness.workspace.unfinished import work_by_hand

        return work_by_hand(repository, effect.verb)
    return _discarded_changes(effect, repository)


def _discarded_changes(effect: DiscardChanges, repository: Repository) -> dict[str, str]:
    from harness.workspace.hidden_edits import ASSUMED, hidden_edits

    changes = read_status(repository, effect.pathspecs, untracked="no", submodules=False) or []
    lost = {change.path: reason for change in changes if (reason := _why_lost(change, effect))}
    if effect.in_work_tree:
        lost.update(dict.fromkeys(hidden_edits(repository, effect.pathspecs, ASSUMED), HIDDEN))
    return lost


def _why_lost(change: Change, effect: DiscardChanges) -> str:
    if effect.spares_conflicts and change.is_unmerged:
        return ""
    if effect.in_work_tree and (change.unstaged in "MTA" or change.is_unmerged):
        return MODIFIED
    return STAGED if effect.in_index and change.staged in "MTA" else ""


def stashed_files(stash: Stash, repository: Repository) -> dict[str, str]:
    """The only copies that a stash takes out of the work tree, each with the reason why git lacks it."""
    unsaved = only_copies(repository.workspace, [repository.root])
    taken = covered(unsaved, repository.root, stash.pathspecs, stash.takes_untracked, stash.takes_ignored)
    return {path: reason for path, reason in unsaved.items() if path in taken}


def newly_staged(repository: Repository, earlier: list[GitEffect]) -> dict[str, str]:
    """The only copies that the call adds to the index. Once they are there, a reset removes them."""
    stages = [effect for effect in earlier if isinstance(effect, Stage) and not effect.tracked_only]
    added = [spec for stage in stages for spec in stage.pathspecs]
    unsaved = only_copies(repository.workspace, [repository.root]) if added else {}
    taken = covered(unsaved, repository.root, added, untracked=True, ignored=False)
    return {path: STAGED for path in unsaved if path in taken}


def cleaned(effect: Clean, repository: Repository) -> list[str]:
    """The files and folders that `git clean` would remove."""
    from harness.formats.patches import unquoted

    lines = repository.line("clean", "-n", *effect.options, "--", *effect.pathspecs).splitlines()
    names = [unquoted(line[len(WOULD_REMOVE) :]) for line in lines if line.startswith(WOULD_REMOVE)]
    folders_too = "-d" in effect.options or effect.names_paths
    return [disk.join(repository.root, name).rstrip("/") for name in names if folders_too or not name.endswith("/")]


def takes_staged(effect: Effect) -> bool:
    """Whether what is staged goes too. `git clean` and `git checkout --` leave the index alone."""
    if isinstance(effect, DiscardChanges):
        return effect.in_index
    return effect.follows_unstaging if isinstance(effect, Clean) else True


class Copies:
    """Which of the `lost` files git has a copy of, as the commands of a call follow one another."""

    def __init__(self, lost: dict[str, str]) -> None:
        self.lost = lost
        self.staged = {path for path, reason in lost.items() if reason == STAGED}
        self.committed: set[str] = set()
        self.stashed: set[str] = set()

    def follow(self, effect: GitEffect, root: str) -> None:
        if isinstance(effect, Stage):
            self.staged |= covered(self.lost, root, effect.pathspecs, not effect.tracked_only, effect.is_forced)
        elif isinstance(effect, Commit) and not effect.is_partial:
            self.committed |= {path for path in self.staged if disk.within(path, root)}
            if effect.takes_all:
                self.committed |= covered(self.lost, root, ["."], untracked=False, ignored=False)
        elif isinstance(effect, Stash):
            self.stashed |= covered(self.lost, root, effect.pathspecs, effect.takes_untracked, effect.takes_ignored)
        elif isinstance(effect, Unstash) and effect.pops:
            self.stashed = set()


def still_unsaved(lost: dict[str, str], effect: Effect, effects: Sequence[Effect]) -> list[str]:
    """Those of `lost` that none of the `effects` before `effect` commits or stashes."""
    copies = Copies(lost)
    for earlier in effects:
        if earlier is effect:
            break
        if isinstance(earlier, GitEffect) and earlier.checkout:
            copies.follow(earlier, earlier.checkout.root)
    saved = copies.committed | copies.stashed
    if not takes_staged(effect):
        saved |= copies.staged
    return [path for path in lost if path not in saved]


def covered(lost: dict[str, str], root: str, specs: list[str], untracked: bool, ignored: bool) -> set[str]:
    """Those of `lost` that a git command takes, given its pathspecs and which files it takes besides tracked ones."""
    is_taken = {MODIFIED: True, STAGED: True, UNTRACKED: untracked, IGNORED: ignored}
    return set(in_pathspecs([path for path, reason in lost.items() if is_taken.get(reason)], root, specs))
