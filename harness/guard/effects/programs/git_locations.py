"""A git command that is told where its repository is, by `--git-dir`, `--work-tree` or their variables."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Site
from harness.workspace.repository import open_repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


def follow_location(call: Invocation, git_dir: str, work_tree: str) -> None:
    """Move the call's site to the repository that these name. Either may be empty."""
    own_files = call.path(git_dir)
    root = call.path(work_tree) if work_tree else disk.parent(own_files)
    if git_dir and not call.site.host and UNKNOWN not in root and own_files != root + "/.git":
        if work_tree:
            _open(call, root, own_files, f"--work-tree={root}")
        else:
            root = own_files
            _open(call, root, own_files)
    if not disk.within(call.path("."), root):
        call.enter(root)


def _open(call: Invocation, root: str, own_files: str, *options: str) -> None:
    repository = open_repository(call.shell.workspace, root, own_files)
    if repository:
        repository.location = (f"--git-dir={own_files}", *options)
        # Listed for this folder too, which may be inside another repository.
        switched = {**call.site.switched, **dict.fromkeys((root, call.path(".")), repository.checkout())}
        call.site = Site(call.site.cwd, switched, "", call.site.script)
