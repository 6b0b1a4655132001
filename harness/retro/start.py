"""Open a retro: its branch and worktree, the report's skeleton, and what it continues from."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from harness import UserError
from harness.base import disk, times
from harness.base.atomic import leads_out, write_atomic
from harness.clients import default_client
from harness.text.counts import first_free
from harness.text.display import shell_line
from harness.workspace.branches import HEADS, prefix_for, tips, trunk
from harness.workspace.exclude import exclude
from harness.workspace.git_commands import Git, worktrees
from harness.workspace.repository import Repository

FOLDER = "docs/retro"
METRICS = re.compile(FOLDER + r"/(\d{4}-\d\d-\d\d)(?:-(\d+))?\.metrics\.json")
SKELETON = """\
# Retro {name}

Sessions: {period}. Figures: [{name}.metrics.json]({name}.metrics.json).

## Lines to add to CLAUDE.md

## Failures by cause

## Summary

## Findings

<!-- One heading each, "### RT-n: what happens", then Evidence, Cause and Proposal. -->

## Metrics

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
    facts: list[str]  # the commands that get them
    commit: str  # the command that commits the report


def start(repository: Repository, since: str = "") -> Retro:
    """Open today's retro. Run again on the same day, it returns to the open retro and leaves its report alone."""
    project = repository.waiting()
    base = trunk(project) or project.commit("HEAD")
    if not base:
        raise UserError(f"{project.root} has no commit to branch from. Make the first commit, then try again.")
    name = _unused_name(project, base)
    branch = prefix_for(project, "docs") + f"retro-{name}"
    tree = _worktree(project, branch, base, name)
    report = tree / FOLDER / f"{name}.md"
    if leads_out(report, tree):
        raise UserError(f"{report.parent} is a link that leads out of the repository. Make it a folder.")
    if not report.exists():
        report.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(report, SKELETON.format(name=name, period=f"since {since}" if since else "all").encode())
    metrics = f"{FOLDER}/{name}.metrics.json"
    previous = _previous_metrics(project, tree, metrics)
    return Retro(
        worktree=str(tree),
        branch=branch,
        report=str(report),
        metrics=str(tree / metrics),
        previous_metrics=previous,
        next_finding=_last_finding(project) + 1,
        facts=_fact_commands(project.root, since, previous, str(tree / metrics)),
        commit=_commit_command(str(tree), f"{FOLDER}/{name}.md", metrics),
    )


def _unused_name(project: Repository, base: str) -> str:
    """Today's date, with a number if `base` already has a report of that name."""
    return first_free(times.day(), lambda name: project.git("cat-file", "-e", f"{base}:{FOLDER}/{name}.md") is not None)


def _fact_commands(root: str, since: str, previous: str, out: str) -> list[str]:
    metrics = ["harness", "retro", "metrics", root]
    if since:
        metrics += ["--since", since]
    comparison = ["--prev", previous] if previous else []
    return [
        shell_line([*metrics, *comparison, "--out", out, "--markdown"]),
        shell_line([*metrics, "--corrections"]),
        shell_line(["harness", "retro", "leftovers", root, "--fetch", "--markdown"]),
    ]


def _commit_command(tree: str, *files: str) -> str:
    steps = ["add", *files], ["commit", "-m", "docs: add a retro", "--", *files]
    return " && ".join(shell_line(["git", "-C", tree, *step]) for step in steps)


def _worktree(project: Repository, branch: str, base: str, name: str) -> Path:
    """The branch's worktree, made if need be. The user's own checkout stays as it is, whatever it holds."""
    trees, git = worktrees(project), Git(project.root)
    for tree in trees:
        if tree.ref == HEADS + branch:
            if disk.kind(tree.path):
                return Path(tree.path)
            git("worktree", "remove", tree.path)  # only git's record of it is left
    folder = default_client().worktree_folder
    exclude(project, folder + "/")
    path = Path(trees[0].path, folder, f"retro-{name}")
    source = [branch] if project.has_ref(HEADS + branch) else ["--no-track", "-b", branch, base]
    git("worktree", "add", "-q", str(path), *source)
    return path


def _last_finding(project: Repository) -> int:
    """The highest RT number. Reports that are not merged or committed count too, so that none is given twice."""
    texts = [project.line("grep", "-hIi", "RT-", *tips(project), "--", f"{FOLDER}/*.md")]
    for tree in worktrees(project):
        texts += [disk.read_text(str(path)) for path in Path(tree.path, FOLDER).glob("*.md")]
    return max(map(int, re.findall(r"\bRT-([0-9]+)", "\n".join(texts), re.I)), default=0)


def _previous_metrics(project: Repository, tree: Path, own: str) -> str:
    """The path of the latest on any branch. One that the worktree lacks is copied into git's own folder."""
    listed = project.names("grep", "-lz", "--no-color", "", *tips(project), "--", f"{FOLDER}/*.metrics.json")
    dated = [
        (found[1], int(found[2] or 1), name, ref)
        for ref, _, name in (entry.partition(":") for entry in listed)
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
