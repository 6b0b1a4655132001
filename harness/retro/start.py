"""Open a retro: its branch and worktree, the report's skeleton, and what it continues from."""

from __future__ import annotations

import os
import re
import time
from itertools import count
from pathlib import Path
from typing import NamedTuple

from harness import UserError, disk
from harness.files import write_atomic
from harness.git import Git
from harness.retro.branches import HEADS, Project
from harness.workspace.exclude import exclude
from harness.workspace.repository import Repository

FOLDER = "docs/retro"
METRICS = re.compile(FOLDER + r"/(\d{4}-\d\d-\d\d)(?:-(\d+))?\.metrics\.json")
SKELETON = """\
# Retro {name}

Sessions: {period}. Figures: [{name}.metrics.json]({name}.metrics.json).

## Summary

## Metrics

## Findings

<!-- One heading each, "### RT-n: what happens", then Evidence, Cause and Proposal. -->

## Leftovers

## Backlog

<!-- For the owner to accept. At most five lines of "- [ ] the action (RT-n)". -->
"""


class Retro(NamedTuple):
    worktree: str
    branch: str
    report: str
    metrics: str
    previous_metrics: str  # empty for the first retro
    next_finding: int


def start(repository: Repository, since: str = "") -> Retro:
    """Run again on the same day, it returns to the open retro and leaves its report alone."""
    project = Project(repository)
    base = project.trunk() or project.commit("HEAD")
    if not base:
        raise UserError(f"{project.root} has no commit to branch from. Make the first commit, then try again.")
    today = time.strftime("%Y-%m-%d")
    names = (today if turn == 1 else f"{today}-{turn}" for turn in count(1))
    name = next(name for name in names if project.git("cat-file", "-e", f"{base}:{FOLDER}/{name}.md") is None)
    branch = f"docs{'-' if project.has_ref(HEADS + 'docs') else '/'}retro-{name}"  # git cannot have docs and docs/x
    tree = _worktree(project, branch, base, name)
    report = tree / FOLDER / f"{name}.md"
    if tree.resolve() not in report.resolve().parents:
        raise UserError(f"{report.parent} is a link that leads out of the repository. Make it a folder.")
    if not report.exists():
        report.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(report, SKELETON.format(name=name, period=f"since {since}" if since else "all").encode())
    metrics = f"{FOLDER}/{name}.metrics.json"
    previous = _previous_metrics(project, tree, metrics)
    return Retro(str(tree), branch, str(report), str(tree / metrics), previous, _last_finding(project) + 1)


def _worktree(project: Project, branch: str, base: str, name: str) -> Path:
    """The user's own checkout stays as it is, whatever it holds."""
    trees, git = project.worktrees(), Git(Path(project.root))
    for tree in trees:
        if tree.ref == HEADS + branch:
            if disk.kind(tree.path):
                return Path(tree.path)
            git("worktree", "remove", tree.path)  # only git's record of it is left
    exclude(project, ".claude/worktrees/")
    path = Path(trees[0].path, ".claude/worktrees", f"retro-{name}")
    source = [branch] if project.has_ref(HEADS + branch) else ["--no-track", "-b", branch, base]
    git("worktree", "add", "-q", str(path), *source)
    return path


def _last_finding(project: Project) -> int:
    """Reports that are not merged or not committed count too, so that no number is given twice."""
    texts = [project.line("grep", "-hIi", "RT-", *project.refs(), "--", f"{FOLDER}/*.md")]
    for tree in project.worktrees():
        texts += [disk.read_text(str(path)) for path in Path(tree.path, FOLDER).glob("*.md")]
    return max(map(int, re.findall(r"\bRT-([0-9]+)", "\n".join(texts), re.I)), default=0)


def _previous_metrics(project: Project, tree: Path, own: str) -> str:
    """The latest on any branch. One that the worktree lacks is copied into git's own folder."""
    dated = [
        (found[1], int(found[2] or 1), name, ref)
        for ref in project.refs()
        for name in project.names("ls-tree", "-z", "--name-only", ref, FOLDER + "/")
        if name != own and (found := METRICS.fullmatch(name))
    ]
    if not dated:
        return ""
    *_, name, ref = max(dated)
    if (tree / name).is_file():
        return str(tree / name)
    copy = Git(tree).own_path(disk.name(name))
    write_atomic(copy, os.fsencode(project.git("show", f"{ref}:{name}") or ""))
    return str(copy)
