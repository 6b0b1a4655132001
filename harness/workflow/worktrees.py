"""Make a worktree, and bring along the plans that git would leave behind."""

from __future__ import annotations

import re
import shutil
from contextlib import suppress
from pathlib import Path

from harness import UserError
from harness.base import disk
from harness.plans.active import active_plan
from harness.plans.branch import PLAN_FOLDERS
from harness.workflow.changes import changed_since
from harness.workspace import Workspace
from harness.workspace.exclude import exclude
from harness.workspace.git_commands import Git
from harness.workspace.repository import Repository
from harness.workspace.status import read_status

FOLDER = ".claude/worktrees"
PLANNING = (":(icase)plans.md", *PLAN_FOLDERS, "docs/superpowers/specs", "openspec/changes", ".superpowers/sdd")


def create(repository: Repository, topic: str) -> tuple[str, str]:
    """Make a worktree on a new branch. Returns its path, and what there is to say about it."""
    target, branch = _free_names(repository, topic)
    git = Git(repository.root)
    exclude(repository, FOLDER + "/")
    try:
        git("worktree", "add", "-q", "-b", branch, str(target), "HEAD")
    except UserError as error:
        if not target.exists():
            with suppress(UserError):
                git("branch", "-d", branch)  # git makes the branch first, and leaves it
        raise UserError(
            f"Could not make the worktree {target}: {error}\n"
            f"Put that right and try again, or work here on a branch: git switch -c {branch}"
        ) from None
    origin = repository.waiting()
    notes = [f"Branch: {branch}", *_about_uncommitted(origin, _carry(origin, target))]
    return repository.workspace.real(str(target)), "\n".join(notes)


def _free_names(repository: Repository, topic: str) -> tuple[Path, str]:
    """A folder and a branch that do not exist yet, named for the topic or else the plan."""
    if not topic and (plan := active_plan(repository.workspace, repository.root)):
        topic = Path(plan.path).stem
    slug = "-".join(re.findall(r"[^\W_]+", re.sub(r"^\d{4}-\d\d-\d\d-", "", topic.lower())))[:48].strip("-") or "work"
    prefix = "feat-" if repository.has_ref("refs/heads/feat") else "feat/"  # git cannot have both feat and feat/x
    name, count = slug, 1
    while disk.kind(f"{repository.root}/{FOLDER}/{name}") or repository.has_ref(f"refs/heads/{prefix}{name}"):
        count += 1
        name = f"{slug}-{count}"
    return Path(repository.root, FOLDER, name), prefix + name


def _carry(origin: Repository, target: Path) -> list[str]:
    """Copy the uncommitted plans, ignored ones too, and return their names."""
    names = origin.names("ls-files", "-z", "--others", "--", *PLANNING)
    names += [change.name for change in read_status(origin, PLANNING, untracked="no") or []]
    carried = []
    for name in names:
        source, copy = Path(origin.root, name), target / name
        if source.is_file() and target.resolve() in copy.resolve().parents:  # never out through a committed link
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)
            carried.append(name)
    return carried


def _about_uncommitted(origin: Repository, carried: list[str]) -> list[str]:
    notes = []
    if carried:
        more = " and more" if len(carried) > 10 else ""
        notes.append(f"Copied along, uncommitted: {', '.join(carried[:10])}{more}.")
        notes.append("The originals stay in the old checkout; `harness resume` says how to clear them for the merge.")
    if left := [change for change in read_status(origin, untracked="all") or [] if change.name not in carried]:
        notes.append(f"Other uncommitted files that stay in the old checkout: {len(left)}. Tell the user.")
    return notes


def left_behind(workspace: Workspace, tree: str) -> tuple[str, list[str]]:
    """The checkout that a worktree was made from, and the originals there over which git would refuse its merge."""
    root, found, _ = tree.rpartition(f"/{FOLDER}/")
    origin, worktree = workspace.repository(root) if found else None, workspace.repository(tree)
    if not origin or not worktree:
        return "", []
    origin, worktree = origin.waiting(), worktree.waiting()
    brought = changed_since(worktree, origin.commit("HEAD"))
    brought += worktree.names("ls-files", "-z", "--others", "--", *PLANNING)
    uncommitted = read_status(origin, PLANNING, untracked="all") or []
    return root, [change.name for change in uncommitted if change.name in brought]
