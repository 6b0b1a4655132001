"""A project's two folders in `~/.harness`. Once one exists, finding it costs a few stats and one short read.

`projects/<repo-id>/` has its data, which the agent's sandboxed commands may write. `protected/<repo-id>/` has what
loosens the guard, which they may not. Each has a `repo.json` that says which repository it belongs to.
"""

from __future__ import annotations

import time

from harness.base import disk
from harness.base.store import DATA, PROTECTED, Store, digest
from harness.config import TRUST_STAMP
from harness.workspace import Workspace, once

RECORD = "/repo.json"
ASIDE = "~"  # in the name of a folder whose repository has given up its path to another
# Git makes these with the repository and seldom touches them again. A move keeps their times, even across disks, and a
# clone gets its own: so they tell the two apart, which neither an inode nor the first commit can.
CREATED_WITH_REPOSITORY = ("description", "hooks", "objects/info")


class Project:
    """A repository with all its worktrees, or a folder in none. For the latter, `git_dir` is empty."""

    def __init__(self, workspace: Workspace, root: str) -> None:
        self.workspace = workspace
        self.repository = workspace.repository_rooted_at(root)
        self.git_dir = self.repository.common_dir if self.repository else ""
        self.main_tree = disk.parent(self.git_dir) if disk.name(self.git_dir).startswith(".") else self.git_dir or root
        self.id = _id(self.main_tree, self.git_dir)
        # While this stays the same, the record needs no second look. The first commit changes it, by starting the log.
        has_log = bool(self.git_dir and disk.kind(self.git_dir + "/logs/HEAD"))
        self.stamp = f"{first_creation_time(self.git_dir)} {has_log}"
        self.confirmed: dict[str, str] = {}  # by area, the folders that this call has found to be the project's

    def usual_folder(self, area: str) -> str:
        return Store(self.workspace.home).path(f"{area}/{self.id}")

    def is_recorded_in(self, folder: str) -> bool:
        opening = f'{{"stamp":"{self.stamp}"'.encode()
        return disk.read_bytes(folder + RECORD, len(opening)) == opening


def creation_times(git_dir: str) -> list[int]:
    return [disk.modified(f"{git_dir}/{name}") for name in CREATED_WITH_REPOSITORY] if git_dir else []


def first_creation_time(git_dir: str) -> int:
    """The steadiest of them, which changes when another repository takes the path; 0 if there is none."""
    for name in CREATED_WITH_REPOSITORY if git_dir else ():
        if moment := disk.modified(f"{git_dir}/{name}"):
            return moment
    return 0


def repo_id(workspace: Workspace, root: str) -> str:
    """The same for all worktrees of a repository. `root` is a work tree's root, or a folder in no repository."""
    return _project(workspace, root).id


def data_folder(workspace: Workspace, root: str, create: bool = False) -> str:
    """The absolute path, which a Store takes as a name too. Whoever writes there passes `create`."""
    return _folder(_project(workspace, root), DATA, create)


def protected_folder(workspace: Workspace, root: str, create: bool = False) -> str:
    """As `data_folder`, for grants, trust and whatever else a sandboxed command must not write."""
    return _folder(_project(workspace, root), PROTECTED, create)


def note_trust_changed(store: Store) -> None:
    store.write(TRUST_STAMP, b"%d\n" % time.time_ns())


def current_folders(store: Store, area: str) -> list[str]:
    """Every project's folder in DATA or PROTECTED, without those that were set aside."""
    return [store.path(f"{area}/{name}") for name in sorted(disk.entries(store.path(area))) if ASIDE not in name]


def earlier_data_folders(workspace: Workspace, root: str) -> list[str]:
    """Those of the repositories that were at this path before, the one used last first."""
    project, area = _project(workspace, root), Store(workspace.home).path(DATA)
    own = data_folder(workspace, root)
    repository_id = _id(project.main_tree, project.git_dir or project.main_tree + "/.git")
    folders = [f"{area}/{name}" for name in disk.entries(area) if name.partition(ASIDE)[0] == repository_id]
    return sorted([folder for folder in folders if folder != own], key=disk.modified, reverse=True)


def renew_records(workspace: Workspace) -> None:
    """Do what a sandboxed command cannot: make the folders that it may write, and bring the records up to date."""
    from harness.workspace.ownership import renew

    renew(_project(workspace, workspace.session_root))


def _id(main_tree: str, git_dir: str) -> str:
    letters = disk.name(main_tree).lstrip(".")[:40]
    name = "".join([letter if letter.isalnum() or letter in "-_." else "_" for letter in letters])
    return f"{name or 'root'}-{digest(git_dir or main_tree)}"


@once
def _project(workspace: Workspace, root: str) -> Project:
    return Project(workspace, root)


def _folder(project: Project, area: str, create: bool) -> str:
    if area in project.confirmed:
        return project.confirmed[area]
    folder = project.usual_folder(area)
    if project.is_recorded_in(folder):
        project.confirmed[area] = folder
        return folder
    from harness.workspace.ownership import Claim

    return Claim(project, area).settle(create)
