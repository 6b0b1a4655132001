"""Propose a release and check that the work is done. Nothing is changed."""

from __future__ import annotations

from typing import NamedTuple

from harness import UserError
from harness.base import disk, times
from harness.plans.active import active_plan
from harness.plans.check import problems
from harness.text.counts import first_few
from harness.workflow import evidence
from harness.workflow.release import commits, versions
from harness.workflow.release.versions import Tag, Version
from harness.workspace.repository import Repository
from harness.workspace.status import read_status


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
    repository = repository.waiting()
    root, config = repository.root, repository.workspace.config(repository.root)
    config.check_enabled("release")
    if not repository.checkout().revision:
        raise UserError("There is no commit yet, so nothing to release.")
    tags = versions.tags(repository, "--merged", "HEAD")
    # A release's changelog covers its prereleases too.
    last = next((tag for tag in reversed(tags) if not tag.version.prerelease), None)
    last_tag = last.name if last else ""
    changes = commits.since(repository, last_tag)
    manifest, declared = versions.in_manifest(repository)
    assessment = evidence.assess(repository.workspace, root)
    blockers = [*_plan_blockers(repository), *_git_blockers(repository), *_evidence_blockers(repository, assessment)]
    proposal = Proposal(last_tag, "", "", "", manifest, "", assessment.text, _commit_notes(changes), blockers)
    if not changes:
        return proposal._replace(blockers=[*blockers, f"Nothing has changed since {last_tag or 'the start'}."])
    if config.flag("release.auto_version"):
        version, reason = _next_version(last, tags, declared, changes)
        proposal = proposal._replace(version=str(version), tag=_tag_name(version, tags), reason=reason)
        _note_conflicts(repository, proposal, version, declared)
    return _with_changelog(proposal, changes) if config.flag("release.changelog_enabled") else proposal


def _commit_notes(changes: list[commits.Commit]) -> list[str]:
    notes = []
    if changes and not commits.changelog(changes):
        notes.append("The commits are all housekeeping, which may not be worth a release.")
    if unread := sum(not commit.type for commit in changes):
        notes.append(f"Subjects that are not conventional: {unread}. Read those commits for features and breakage.")
    return notes


def _tag_name(version: Version, tags: list[Tag]) -> str:
    """The version's tag, with a `v` unless the project's latest has none."""
    first_letter = tags[-1].name[0] if tags else "v"
    return str(version) if first_letter.isdigit() else f"{first_letter}{version}"


def _note_conflicts(repository: Repository, proposal: Proposal, version: Version, declared: Version | None) -> None:
    if any(tag.version == version for tag in versions.tags(repository)):
        proposal.blockers.append(f"Version {version} already has a tag, on commits that this branch lacks.")
    if declared and declared != version:
        proposal.notes.append(f"{proposal.manifest} says {declared}, and needs the new version.")


def _with_changelog(proposal: Proposal, changes: list[commits.Commit]) -> Proposal:
    heading = f"## {proposal.version or 'Unreleased'} - {times.day()}"
    return proposal._replace(changelog=f"{heading}\n\n{commits.changelog(changes)}".strip())


def _next_version(
    last: Tag | None, tags: list[Tag], declared: Version | None, changes: list[commits.Commit]
) -> tuple[Version, str]:
    """The highest of what the commits, a prerelease and the manifest call for."""
    candidates = [versions.bumped(last.version, changes)] if last else []
    highest = tags[-1].version if tags else None
    if highest and highest.prerelease:
        candidates.append((highest._replace(prerelease=""), f"it completes the prerelease {highest}"))
    if declared and (not highest or declared.rank() > highest.rank()):
        candidates.append(
            (declared._replace(prerelease="") if declared.is_draft else declared, "the manifest names it")
        )
    return max(candidates, key=lambda candidate: candidate[0].rank(), default=(Version(0, 1, 0), "the first release"))


def _some(heading: str, items: list[str]) -> list[str]:
    return [f"{heading}: {first_few(items, between='; ')}"] if items else []


def _plan_blockers(repository: Repository) -> list[str]:
    plan = active_plan(repository.workspace, repository.root)
    if not plan:
        return []
    name = disk.relative(plan.path, repository.root)
    faults = [f"line {problem.line}: {problem.message}" for problem in problems(plan)]
    return [
        *_some(f"Open tasks in {name}", [task.label() for task in plan.open_tasks()]),
        *_some(f"Dependency problems in {name}", faults),
    ]


def _evidence_blockers(repository: Repository, assessment: evidence.Assessment) -> list[str]:
    # A release holds more than the branch's changes, so it is not enough that those are only documents.
    if assessment.state == evidence.PASSED or assessment.text == evidence.NO_TESTS:
        return []
    again = " -- <that command>" if assessment.state == evidence.FAILED else ""
    return [f"{assessment.text} Run: {repository.workspace.cli} evidence collect{again}"]


def _git_blockers(repository: Repository) -> list[str]:
    found = _some("Uncommitted work", [change.name for change in read_status(repository) or []])
    if operation := repository.unfinished_operation():
        found.append(f"A {operation} is under way.")
    if disk.kind(repository.common_dir + "/shallow"):
        found.append("This clone is shallow, so tags and commits may be missing. Run: git fetch --unshallow --tags")
    return found
