"""The work done by hand during a merge, rebase or the like, which giving that up would lose."""

from __future__ import annotations

from harness.base import disk
from harness.workspace.only_copy import MODIFIED, STAGED
from harness.workspace.status import read_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace.repository import Repository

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
    found = {}
    for change in read_status(repository, untracked="no", submodules=False) or []:
        is_staged = change.is_unmerged or change.staged in "MTA"
        if verb == "rebase" and change.unstaged in "MT" and not change.is_unmerged:
            found[change.path] = MODIFIED
        elif is_staged and disk.modified(change.path) >= stopped_at:
            found[change.path] = RESOLVED if change.is_unmerged else STAGED
    own = _own_files(repository, verb) if STAGED in found.values() else set()
    for path, reason in found.items():
        if reason == STAGED and (own is None or path in own):
            found[path] = RESOLVED
    return found


def _own_files(repository: Repository, verb: str) -> set[str] | None:
    """The files that the command may have changed itself; None if it names no commit."""
    commit = repository.commit(STOPPED_AT[verb])
    if not commit:
        return None
    listing = ("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--root", "-m")
    names = repository.names(*listing, "HEAD", commit) + repository.names(*listing, commit)
    return {repository.workspace.stored(disk.join(repository.root, name)) for name in names}
