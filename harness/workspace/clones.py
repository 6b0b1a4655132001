"""Clones that a project's tests and tools leave in its output folders."""

from __future__ import annotations

from harness.base import disk
from harness.workspace.history import commits_only_in
from harness.workspace.only_copy import only_copies
from harness.workspace.regenerable import is_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace


def is_spare_clone(workspace: Workspace, folder: str) -> bool:
    """Whether the folder is a clone, in output that git ignores, which holds nothing that its remote lacks."""
    clone, outer = workspace.repository(folder), workspace.repository(disk.parent(folder))
    if not clone or not outer or outer.root == workspace.home or clone.common_dir != folder + "/.git":
        return False
    if not any(is_output(above, ignored=True) for above in disk.folders_above(folder, outer.root)[:-1]):
        return False
    if disk.entries(clone.common_dir + "/worktrees") or outer.unignored([folder + "/"]):
        return False
    return bool(clone.remotes()) and not commits_only_in(clone) and not only_copies(workspace, [folder])
