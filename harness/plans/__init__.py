"""The one plan model: Plans.md and superpowers plans. Reading is on the per-call diet; `update` is not."""

from __future__ import annotations

from harness.base import disk
from harness.plans.model import Plan, Task
from harness.plans.parser import read_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

__all__ = ["Plan", "Task", "active_plan", "plans_file", "read_plan"]


def plans_file(root: str) -> str:
    """The path of the Plans.md in `root`, in whatever letter case; empty if there is none."""
    names = [name for name in disk.entries(root) if name.lower() == "plans.md"]
    paths = (disk.join(root, name) for name in sorted(names, key=lambda name: (name != "Plans.md", name)))
    return next((path for path in paths if disk.kind(path, follow=True) == disk.FILE), "")


def active_plan(workspace: Workspace, root: str) -> Plan | None:
    """Plans.md if it has open tasks, else the branch's plan, else a finished Plans.md."""
    path = plans_file(root)
    listed = read_plan(path) if path else None
    if listed and listed.open_tasks():
        return listed
    from harness.plans.branch import plan_of

    repository = workspace.repository(root)
    name = plan_of(repository.checkout()) if repository else ""
    if repository and name and disk.kind(disk.join(repository.root, name)):  # a sparse checkout may leave it out
        return read_plan(disk.join(repository.root, name), repository.root)
    return listed if listed and listed.tasks else None
