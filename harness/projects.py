"""A project's data folder, `~/.harness/projects/<repo-id>/`. Once it exists, finding it costs one stat."""

from __future__ import annotations

import posix

from harness import disk, quickjson
from harness.store import Store, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

# Git makes these with the repository and seldom touches them again. A move keeps their times, even across disks, and a
# clone gets its own: so they tell the two apart, which neither an inode nor the first commit can.
BIRTHMARKS = ("description", "hooks", "objects/info")


def repo_id(workspace: Workspace, root: str) -> str:
    """The same for all worktrees of a repository. `root` is a work tree's root, or a folder in no repository."""
    git_dir, main = _identity(workspace, root)
    name = "".join([each if each.isalnum() or each in "-_." else "_" for each in disk.name(main).lstrip(".")[:40]])
    return f"{name or 'root'}-{digest(git_dir or main)}"


def data_folder(workspace: Workspace, root: str, create: bool = False) -> str:
    """The absolute path, which a Store takes as a name too. Whoever writes there passes `create`."""
    store = Store(workspace.home)
    folder = store.path("projects/" + repo_id(workspace, root))
    if not disk.kind(folder + "/repo.json") and not store.read_only:
        git_dir, main = _identity(workspace, root)
        marks = [disk.modified(f"{git_dir}/{name}") for name in BIRTHMARKS] if git_dir else []
        if (any(marks) and _take_over(workspace, folder, git_dir, marks)) or create:
            record = {"root": main, "git_dir": git_dir, "birthmarks": marks}
            store.write(folder + "/repo.json", quickjson.dumps(record).encode() + b"\n")
    return folder


def _identity(workspace: Workspace, root: str) -> tuple[str, str]:
    """Git's common folder, if any, and the main work tree."""
    repository = workspace.repository(root)
    if not repository or repository.root != root:
        return "", root
    common = repository.common_dir
    return common, disk.parent(common) if disk.name(common).startswith(".") else common


def _take_over(workspace: Workspace, folder: str, git_dir: str, marks: list[int]) -> bool:
    """Rename the data folder that this repository had before it was moved, if there is one."""
    store, projects = Store(workspace.home), disk.parent(folder)
    for name in disk.entries(projects):
        record = store.record(f"{projects}/{name}/repo.json", birthmarks=list, git_dir=str)
        is_same = any(mark and mark == old for mark, old in zip(marks, record.get("birthmarks") or ()))
        before = disk.join("/", record.get("git_dir", ""))
        # The old path may still lead here: by a symlink, or because only its letter case has changed.
        if is_same and (not disk.kind(before + "/HEAD") or workspace.real(before) == git_dir):
            try:
                posix.rename(f"{projects}/{name}", folder)
            except OSError:  # a parallel call was first, or the home folder is read-only
                return False
            return True
    return False
