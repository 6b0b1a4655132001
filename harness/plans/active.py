"""Which plan a work tree is working on."""

from __future__ import annotations

from harness.base import disk
from harness.plans.branch import plan_of, plans_file
from harness.plans.model import Plan
from harness.plans.parser import read_plan
from harness.workspace import Workspace


def active_plan(workspace: Workspace, root: str) -> Plan | None:
    """Plans.md if it has open tasks, else the branch's plan, else a finished Plans.md."""
    path = plans_file(root)
    listed = read_plan(path) if path else None
    if listed and listed.open_tasks():
        return listed
    repository = workspace.repository(root)
    name = plan_of(repository.checkout()) if repository else ""
    if repository and name and disk.kind(disk.join(repository.root, name)):  # a sparse checkout may leave it out
        return read_plan(disk.join(repository.root, name), repository.root)
    return listed if listed and listed.tasks else None
