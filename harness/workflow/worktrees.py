"""Make a branch or a worktree, and bring along the plans that git would leave behind."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from harness import UserError
from harness.base import disk
from harness.clients import default_client
from harness.plans.active import active_plan
from harness.plans.branch import PLAN_FOLDERS
from harness.text.counts import first_few, first_free
from harness.workflow.changes import changed_since
from harness.workflow.prompts import slug
from harness.workflow.worktree_setup import NAMED, bring_ignored_files, copy_into
from harness.workspace import Workspace
from harness.workspace.branches import HEADS, prefix_for
from harness.workspace.exclude import exclude
from harness.workspace.git_commands import Git
from harness.workspace.repository import Repository
from harness.workspace.status import Change, read_status

FOLDER = default_client().worktree_folder
PLANNING = (":(icase)plans.md", *PLAN_FOLDERS, "docs/superpowers/specs", "openspec/changes", ".superpowers/sdd")


def create(repository: Repository, name: str, branch: str, base: str = "") -> tuple[str, str]:
    """Make a worktree on a new branch. Returns its path, and what there is to say about it.

    It starts at HEAD, with this checkout's uncommitted plans. Work that has nothing to do with those gives a `base`.
    """
    home = repository.workspace.repository(_main_checkout(repository)) or repository
    target, git = Path(home.root, FOLDER, name), Git(repository.root)
    exclude(home, FOLDER + "/")
    try:
        git("worktree", "add", "-q", "--no-track", "-b", branch, str(target), base or "HEAD")
    except UserError as error:
        if not target.exists():
            with suppress(UserError):
                git("branch", "-d", branch)  # git makes the branch first, and leaves it
        raise UserError(
            f"Could not make the worktree {target}: {error}\n"
            f"Put that right and try again, or work here on a branch: git switch -c {branch}"
        ) from None
    origin = repository.waiting()
    notes = [] if base else _about_uncommitted(origin, _carry(origin, target))
    return repository.workspace.real(str(target)), "\n".join([*notes, *bring_ignored_files(origin, target)])


def _main_checkout(repository: Repository) -> str:
    """Where worktrees go, so that none lies in another and is removed with it."""
    return repository.root.rpartition(f"/{FOLDER}/")[0] or repository.root


def free_names(repository: Repository, topic: str) -> tuple[str, str]:
    """The names of a worktree and a branch that do not exist yet, from the topic or else the plan."""
    if not topic and (plan := active_plan(repository.workspace, repository.root)):
        topic = Path(plan.path).stem
    wanted = slug(re.sub(r"^\d{4}-\d\d-\d\d-", "", topic.lower()), 48) or "work"
    folder, prefix = f"{_main_checkout(repository)}/{FOLDER}", prefix_for(repository, "feat")
    name = first_free(wanted, lambda name: disk.kind(f"{folder}/{name}") or repository.has_ref(HEADS + prefix + name))
    return name, prefix + name


def other_changes(repository: Repository) -> list[Change]:
    """What is uncommitted, apart from plans and specs, which belong to the work that is about to start."""
    origin = repository.waiting()
    plans = {change.name for change in read_status(origin, PLANNING, untracked="all") or []}
    return [change for change in read_status(origin, untracked="all") or [] if change.name not in plans]


def _carry(origin: Repository, target: Path) -> list[str]:
    """Copy the uncommitted plans, ignored ones too, and return their names."""
    names = origin.names("ls-files", "-z", "--others", "--", *PLANNING)
    names += [change.name for change in read_status(origin, PLANNING, untracked="no") or []]
    return [name for name in names if copy_into(origin, name, target)]


def _about_uncommitted(origin: Repository, carried: list[str]) -> list[str]:
    notes = []
    if carried:
        notes.append(f"Copied along, uncommitted: {first_few(carried, NAMED)}.")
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
