"""The work done by hand during a merge, rebase or the like, which giving that up would lose."""

from __future__ import annotations

from harness.base import disk
from harness.workspace.only_copy import MODIFIED, STAGED
from harness.workspace.status import read_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace.repository import Repository
    from harness.workspace.status import Change

# The ref to the commit that each command stopped at.
STOPPED_AT = {
    "merge": "MERGE_HEAD",
    "rebase": "REBASE_HEAD",
    "am": "REBASE_HEAD",
    "cherry-pick": "CHERRY_PICK_HEAD",
    "revert": "REVERT_HEAD",
}
RESOLVED = "resolved"  # the command changed this file itself, so giving up is meant to put it back


def is_under_way(repository: Repository, verb: str) -> bool:
    if verb in ("rebase", "am"):
        return repository.in_progress("rebase-merge", "rebase-apply")
    return repository.in_progress(STOPPED_AT[verb])


def work_by_hand(repository: Repository, verb: str) -> dict[str, str]:
    """The files that lose an edit, each with the reason. Only a rebase also wipes what is not staged."""
    stopped_at = disk.modified(f"{repository.git_dir}/{STOPPED_AT[verb]}")
    changes = read_status(repository, untracked="no", submodules=False) or []
    found = {change.path: reason for change in changes if (reason := _why_lost(change, verb, stopped_at))}
    staged = [path for path, reason in found.items() if reason == STAGED]
    if staged:
        found.update(dict.fromkeys(_own_files(repository, verb, staged), RESOLVED))
    return found


def _why_lost(change: Change, verb: str, stopped_at: int) -> str:
    is_edited_since = disk.modified(change.path) >= stopped_at
    if change.is_unmerged:
        return RESOLVED if is_edited_since else ""
    if verb == "rebase" and change.unstaged in "MT":
        return MODIFIED
    return STAGED if change.staged in "MTA" and is_edited_since else ""


def _own_files(repository: Repository, verb: str, paths: list[str]) -> set[str]:
    """Those of `paths` that the command may have changed itself; all, if it names no commit."""
    commit = repository.commit(STOPPED_AT[verb])
    if not commit:
        return set(paths)
    listing = ("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--root", "-m")
    names = repository.names(*listing, "HEAD", commit) + repository.names(*listing, commit)
    return {repository.workspace.stored(disk.join(repository.root, name)) for name in names} & set(paths)
