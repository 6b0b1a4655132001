"""What would be lost with a worktree."""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.workspace import Inquiry
from harness.workspace.git_commands import worktrees
from harness.workspace.litter import LITTER
from harness.workspace.only_copy import is_copy, only_copies
from harness.workspace.repository import Repository
from harness.workspace.status import read_status


def unsaved_files(project: Repository, path: str, expendable: str) -> list[str]:
    """The worktree's unsaved files, but for litter and those named `expendable`; or its folder if that is unknown.

    Ignored files count too, since git removes them with it, unasked; but not those that the main checkout has as well.
    """
    workspace = project.workspace
    path = workspace.real(path)
    there = workspace.repository_rooted_at(path)
    try:
        changes = read_status(there.waiting(), untracked="all") if there else None
    except UserError:  # git cannot tell
        changes = None
    if changes is None:
        return [path]
    if work := [change.path for change in changes if not (change.is_untracked and LITTER.search(change.name))]:
        return work
    inquiry, home = Inquiry(workspace), worktrees(project)[0].path
    files = [file for file in only_copies(workspace, [path]) if disk.name(file) != expendable]
    files = [file for file in files if not LITTER.search(disk.relative(file, path))]
    unsaved = [file for file in files if not is_copy(file, disk.join(home, disk.relative(file, path)))]
    return unsaved or ([path] if inquiry.blind_spot else [])
