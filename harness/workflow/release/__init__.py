"""Propose a release and check that the work is done. Nothing is changed."""

from __future__ import annotations

import time
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.plans import active_plan
from harness.plans.check import problems
from harness.workflow import evidence
from harness.workflow.evidence.tree import reader
from harness.workflow.prompts import check_enabled
from harness.workflow.release import commits, versions
from harness.workflow.release.versions import Version
from harness.workspace.git_commands import Git
from harness.workspace.repository import Repository

NAMED = 5


class Proposal(NamedTuple):
    last_tag: str
    version: str  # empty if the user is to choose
    tag: str
    reason: str
    manifest: str
    changelog: str
    evidence: str
    notes: list[str]
    blockers: list[str]


def propose(repository: Repository) -> Proposal:
    root, config = repository.root, repository.workspace.config(repository.root)
    check_enabled(repository.workspace, root, "release")
    git = reader(root)
    if not repository.checkout().revision:
        raise UserError("There is no commit yet, so nothing to release.")
    tags = versions.tagged(git("tag", "--no-column", "--merged", "HEAD").split())
    # A release's changelog covers its prereleases too.
    last_tag, last = next((tag for tag in reversed(tags) if not tag[1].prerelease), ("", None))
    changes = commits.since(git, last_tag)
    manifest, declared = versions.in_manifest(root)
    version, reason = _next_version(last, tags[-1][1] if tags else None, declared, changes)
    assessment = evidence.assess(repository.workspace, root)
    blockers = [*_plan_blockers(repository), *_git_blockers(repository, git)]
    if assessment.state != evidence.PASSED:
        again = " -- <that command>" if assessment.state == evidence.FAILED else ""
        blockers.append(f"{assessment.text} Run: {repository.workspace.cli} evidence collect{again}")
    notes = []
    if not changes:
        blockers.append(f"Nothing has changed since {last_tag or 'the start'}.")
    elif not commits.changelog(changes):
        notes.append("The commits are all housekeeping, which may not be worth a release.")
    if unread := sum(not commit.type for commit in changes):
        notes.append(f"Subjects that are not conventional: {unread}. Read those commits for features and breakage.")
    name = tag = ""
    if changes and config.flag("release.auto_version"):
        name = str(version)
        latest = tags[-1][0] if tags else "v"
        tag = name if latest[0].isdigit() else latest[0] + name  # with a `v` if the project's tags have one
        if version in dict(versions.tagged(git("tag", "--no-column").split())).values():
            blockers.append(f"Version {name} already has a tag, on commits that this branch lacks.")
        if declared and declared != version:
            notes.append(f"{manifest} says {declared}, and needs the new version.")
    changelog = ""
    if changes and config.flag("release.changelog_enabled"):
        changelog = f"## {name or 'Unreleased'} - {time.strftime('%Y-%m-%d')}\n\n{commits.changelog(changes)}".strip()
    return Proposal(last_tag, name, tag, reason if name else "", manifest, changelog, assessment.text, notes, blockers)


def _next_version(
    last: Version | None, highest: Version | None, declared: Version | None, changes: list[commits.Commit]
) -> tuple[Version, str]:
    """The highest of what the commits, a prerelease and the manifest call for."""
    candidates = [versions.bumped(last, changes)] if last else []
    if highest and highest.prerelease:
        candidates.append((highest._replace(prerelease=""), f"it completes the prerelease {highest}"))
    if declared and (not highest or declared.rank() > highest.rank()):
        is_draft = "dev" in declared.prerelease or "SNAPSHOT" in declared.prerelease
        candidates.append((declared._replace(prerelease="") if is_draft else declared, "the manifest names it"))
    return max(candidates, key=lambda each: each[0].rank(), default=(Version(0, 1, 0), "the first release"))


def _some(heading: str, items: list[str]) -> list[str]:
    more = f"; and {len(items) - NAMED} more" if len(items) > NAMED else ""
    return [f"{heading}: {'; '.join(items[:NAMED])}{more}"] if items else []


def _plan_blockers(repository: Repository) -> list[str]:
    plan = active_plan(repository.workspace, repository.root)
    if not plan:
        return []
    name = disk.relative(plan.path, repository.root)
    return [
        *_some(f"Open tasks in {name}", [task.label() for task in plan.open_tasks()]),
        *_some(f"Dependency problems in {name}", [f"line {each.line}: {each.message}" for each in problems(plan)]),
    ]


def _git_blockers(repository: Repository, git: Git) -> list[str]:
    status = git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")
    found = _some("Uncommitted work", [entry[3:] for entry in status.split("\0") if entry])
    if repository.in_progress("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"):
        found.append("A merge, rebase, cherry-pick or revert is under way.")
    if disk.kind(repository.common_dir + "/shallow"):
        found.append("This clone is shallow, so tags and commits may be missing. Run: git fetch --unshallow --tags")
    return found
