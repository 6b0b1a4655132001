"""Runs of the tests or the build, and whether they still speak for the work tree."""

from __future__ import annotations

from typing import NamedTuple

from harness.workflow.evidence import records
from harness.workspace import Workspace

PASSED, FAILED, STALE, MISSING = "passed", "failed", "stale", "missing"


class Assessment(NamedTuple):
    state: str
    text: str


def assess(workspace: Workspace, root: str, task_id: str = "") -> Assessment:
    """With a task: its own runs, and runs for no task on this very tree. Without: every run."""
    runs = records.load(workspace, root)
    own = records.of_task(workspace, root, runs, task_id) if task_id else runs
    current = []
    if runs and workspace.repository(root):
        from harness.workflow.evidence.tree import fingerprint, manifest

        tree = fingerprint(manifest(root))
        current = [run for run in runs if run.tree == tree and not run.changed and (not run.task or run in own)]
    if current:
        # A passing build does not cover for failing tests; but a mistyped or interrupted command is no verdict.
        latest = {(run.folder, run.command): run for run in current if run.finished or run is current[-1]}
        failed = [run for run in latest.values() if run.exit_code]
        state = FAILED if failed else PASSED
        return Assessment(state, f"Evidence {state}: {(failed or current)[-1].summary()}.")
    if not own:
        return Assessment(MISSING, "Evidence is missing: no run of the tests or the build is stored.")
    last = ([run for run in own if run.root == root] or own)[-1]
    when = "during" if last.changed else "since"
    return Assessment(STALE, f"Evidence is stale: the tree changed {when} the last run, {last.summary()}.")
