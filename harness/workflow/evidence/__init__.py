"""Runs of the tests or the build, and whether they still speak for the work tree."""

from __future__ import annotations

from typing import NamedTuple

from harness.workflow.evidence import records, waivers
from harness.workflow.evidence.project import Project
from harness.workflow.evidence.records import Record
from harness.workflow.evidence.seen import wait_for_runs
from harness.workflow.evidence.tree import tree_of
from harness.workspace import Workspace
from harness.workspace.repository import Repository

PASSED, FAILED, STALE, MISSING = "passed", "failed", "stale", "missing"
NOTHING_TO_TEST, WAIVED = "nothing to test", "waived"
NO_RUN = "Evidence is missing: no run of the tests or the build is stored."
NO_TESTS = "There is nothing to test: this project has no tests."


class Assessment(NamedTuple):
    state: str
    text: str

    @property
    def allows_approval(self) -> bool:
        return self.state in (PASSED, NOTHING_TO_TEST, WAIVED)


def how_to_test(repository: Repository) -> str:
    """A sentence or two for an agent: how to run the tests so that the run counts."""
    project = Project(repository)
    if not project.has_tests:
        return "This project has no tests yet. If you add some, run them all, with no pipe."
    if not project.command:
        return f"Run all the tests with `{repository.workspace.cli} evidence collect -- <their command>`."
    command = project.on_own_code(project.in_own_environment())
    foreign = project.foreign_code(command, repository.root)
    first = f"{foreign} first. " if foreign else ""
    return f"{first}Run all the tests with `{command}`, in a call of its own: no pipe, and nothing after it."


def how_to_proceed(repository: Repository) -> str:
    """What an agent is told when the evidence allows no approval."""
    cli = repository.workspace.cli
    return (
        f"{how_to_test(repository)} If such a run is not counted, use `{cli} evidence collect -- <command>`."
        " Fix what fails."
        f" If the tests cannot pass, tell the user: only they can waive that, with `{cli} evidence waive '<reason>'`."
    )


def stored_runs(workspace: Workspace, root: str) -> list[Record]:
    """The runs of all the repository's worktrees, oldest first, with any that the hooks have only just seen."""
    wait_for_runs(workspace)
    return records.load(workspace, root)


def assess(workspace: Workspace, root: str) -> Assessment:
    """What the stored runs say of the work tree. A run serves every task."""
    repository = workspace.repository(root)
    if not repository:
        return Assessment(MISSING, NO_RUN)
    runs, reasons = stored_runs(workspace, root), waivers.reasons(repository)
    tree = tree_of(repository) if runs or reasons else ""
    found = _by_the_runs(Project(repository), runs, tree)
    if tree in reasons and not found.allows_approval:
        return Assessment(WAIVED, f"The user waived the evidence for this tree ({reasons[tree]}). {found.text}")
    return found


def _by_the_runs(project: Project, runs: list[Record], tree: str) -> Assessment:
    current = [run for run in runs if run.tree == tree and not run.changed and not run.doubt]
    if failed := _open_failures(project, current):
        return Assessment(FAILED, f"Evidence failed: {failed[-1].summary()}.")
    passed = [run for run in current if not run.exit_code]
    if project.is_covered_by(passed):
        whole = [run for run in passed if project.is_covered_by([run])]
        return Assessment(PASSED, f"Evidence passed: {'; '.join(run.summary() for run in whole[-1:] or passed)}.")
    place = project.repository.root, project.repository.checkout().branch
    own = [run for run in runs if (run.root, run.branch) == place]
    return _nothing_to_test(project, own) or _shortfall(own or passed, tree)


def _open_failures(project: Project, current: list[Record]) -> list[Record]:
    """A passing build does not cover for failing tests; but a mistyped or interrupted command is no verdict."""
    latest = {(run.folder, run.command): run for run in current if run.finished or run is current[-1]}
    failed = []
    for run in [run for run in current if run.exit_code and run in latest.values()]:
        later = [other for other in current[current.index(run) :] if not other.exit_code]
        if not any(project.is_made_good(run, other) for other in later):
            failed.append(run)
    return failed


def _nothing_to_test(project: Project, own: list[Record]) -> Assessment | None:
    """`own` are the branch's runs. Once it has run a check, a project has something to test."""
    if not project.has_tests and not any(run.finished and not project.suites_of(run) for run in own):
        return Assessment(NOTHING_TO_TEST, NO_TESTS)
    if project.changes_only_prose():
        return Assessment(NOTHING_TO_TEST, "There is nothing to test: this branch changes only documents.")
    return None


def _shortfall(own: list[Record], tree: str) -> Assessment:
    """Why the branch's last run is not enough."""
    if not own:
        return Assessment(MISSING, NO_RUN)
    last = own[-1]
    if last.doubt:
        return Assessment(MISSING, f"Evidence is missing: `{last.short_command()}` does not count: {last.doubt}.")
    if last.changed:
        names = ", ".join(last.changed[:3])
        return Assessment(
            STALE,
            f"Evidence is stale: the tree changed during the last run ({names}), {last.summary()}."
            " If the tests write those files, have git ignore them.",
        )
    if last.tree != tree:
        return Assessment(STALE, f"Evidence is stale: the tree changed since the last run, {last.summary()}.")
    return Assessment(MISSING, f"Evidence is missing: {last.summary()}, but that is not all of the tests.")
