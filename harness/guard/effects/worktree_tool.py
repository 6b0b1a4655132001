"""What the client's tool for removing a worktree does: `git worktree remove --force`, and then `git branch -D`."""

from __future__ import annotations

from harness.base import disk
from harness.clients import default_client
from harness.guard.effects.git_effects import RemoveBranches, RemoveWorktrees

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.toolcall import RemoveWorktree
    from harness.guard.effects.model import Effect
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository


def removal_effects(call: RemoveWorktree, workspace: Workspace) -> list[Effect]:
    return [effect for worktree in _candidates(workspace) for effect in _removal(worktree, call.forced)]


def _candidates(workspace: Workspace) -> list[Repository]:
    """The worktree that the session is in. If it has moved out of that, every one that a session has locked."""
    client, here = default_client(), workspace.real(workspace.cwd)
    above, found, below = here.rpartition(f"/{client.worktree_folder}/")
    repository = workspace.repository(above + found + below.partition("/")[0] if found else here)
    if not repository or repository.git_dir != repository.common_dir:
        return [repository] if repository else []
    records = disk.subfolders(repository.common_dir + "/worktrees")
    locked = [record for record in records if disk.read_text(record + "/locked").startswith(client.worktree_lock)]
    roots = [disk.parent(disk.join(record, disk.read_text(record + "/gitdir").strip())) for record in locked]
    return list(filter(None, [workspace.repository(workspace.real(root)) for root in roots if disk.kind(root)]))


def _removal(worktree: Repository, forced: bool) -> list[Effect]:
    workspace, root = worktree.workspace, worktree.root
    # Undo must find the snapshot from a work tree that is still there afterwards.
    home = workspace.repository(disk.parent(worktree.common_dir))
    checkout = (home if home and home.common_dir == worktree.common_dir else worktree).checkout()
    if not forced:  # the client refuses if there are commits or changes, but it does not look at ignored files
        return [RemoveWorktrees(checkout, [root], is_forced=False)]
    made = "worktree-" + disk.name(root)  # this one goes, even if the worktree has switched to another
    branch = made if worktree.has_ref("refs/heads/" + made) else worktree.checkout().branch
    removal: list[Effect] = [RemoveWorktrees(checkout, [root], is_forced=True)]
    return [*removal, RemoveBranches(checkout, [branch])] if branch else removal
