"""Make a worktree, and bring along the plans that git would leave behind."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from harness import UserError
from harness.base import disk
from harness.plans import active_plan
from harness.plans.branch import PLAN_FOLDERS
from harness.workspace.exclude import exclude
from harness.workspace.git_commands import Git
from harness.workspace.repository import Repository

FOLDER = ".claude/worktrees"
PLANNING = (":(icase)plans.md", *PLAN_FOLDERS, "docs/superpowers/specs", "openspec/changes", ".superpowers/sdd")


def create(repository: Repository, topic: str) -> tuple[str, str]:
    """The new worktree's path, and what there is to say about it."""
    root = Path(repository.root)
    git = Git(root)
    if not topic and (plan := active_plan(repository.workspace, repository.root)):
        topic = Path(plan.path).stem
    slug = "-".join(re.findall(r"[^\W_]+", re.sub(r"^\d{4}-\d\d-\d\d-", "", topic.lower())))[:48].strip("-") or "work"
    prefix = "feat-" if repository.has_ref("refs/heads/feat") else "feat/"  # git cannot have both feat and feat/x
    name, count = slug, 1
    while disk.kind(f"{root}/{FOLDER}/{name}") or repository.has_ref(f"refs/heads/{prefix}{name}"):
        count += 1
        name = f"{slug}-{count}"
    target, branch = root / FOLDER / name, prefix + name
    exclude(repository, FOLDER + "/")
    try:
        git("worktree", "add", "-q", "-b", branch, str(target), "HEAD")
    except UserError as error:
        if not target.exists():
            git.ask("branch", "-d", branch)  # git makes the branch first, and leaves it
        raise UserError(
            f"Could not make the worktree {target}: {error}\n"
            f"Put that right and try again, or work here on a branch: git switch -c {branch}"
        ) from None
    notes = [f"Branch: {branch}"]
    carried = _carry(git, target)
    if carried:
        notes.append(f"Copied along, uncommitted: {', '.join(carried[:10])}{' and more' * (len(carried) > 10)}.")
        notes.append("The originals stay in the old checkout; `harness resume` says how to clear them for the merge.")
    changed = git("status", "--porcelain", "-z", "-uall", "--no-renames").split("\0")
    if left := [entry for entry in changed if entry and entry[3:] not in carried]:
        notes.append(f"Other uncommitted files that stay in the old checkout: {len(left)}. Tell the user.")
    return repository.workspace.real(str(target)), "\n".join(notes)


def left_behind(tree: str) -> tuple[str, list[str]]:
    """The checkout that a worktree was made from, and the originals there over which git would refuse its merge."""
    origin, found, _ = tree.rpartition(f"/{FOLDER}/")
    if not found:
        return "", []
    git, there = Git(origin), Git(tree)
    status = git.ask("status", "--porcelain", "-z", "-uall", "--no-renames", "--", *PLANNING)
    brought = there.ask("diff", "-z", "--name-only", "--no-renames", git.commit_of("HEAD"), "--").split("\0")
    brought += there.ask("ls-files", "-z", "--others", "--", *PLANNING).split("\0")
    return origin, [entry[3:] for entry in status.split("\0") if entry and entry[3:] in brought]


def _carry(git: Git, target: Path) -> list[str]:
    listed = git("ls-files", "-z", "--others", "--", *PLANNING)
    listed += git("diff", "-z", "--name-only", "HEAD", "--", *PLANNING)
    carried = []
    for name in filter(None, listed.split("\0")):
        source, copy = git.root / name, target / name
        if source.is_file() and target.resolve() in copy.resolve().parents:  # never out through a committed link
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)
            carried.append(name)
    return carried
