"""The prompt that has the client write a plan."""

from __future__ import annotations

import time

from harness.plans.active import active_plan
from harness.plans.branch import plans_file
from harness.text.display import printable
from harness.workflow.prompts import DATA, has_superpowers, joined, quoted, steps
from harness.workspace import Workspace

FORM = """| Task | Content | DoD | Depends | Status |
|---|---|---|---|---|
| 1 | What to do, with each file in backticks: `src/export.py` | A check with a yes or no answer | - | cc:todo |"""


def prompt(workspace: Workspace, root: str, goal: str) -> str:
    plan, listed = active_plan(workspace, root), plans_file(root)
    wrapped = has_superpowers(workspace, root)
    table = bool(listed) or not wrapped
    path = printable(listed or f"{root}/Plans.md")
    dated = f"{printable(root)}/docs/superpowers/plans/{time.strftime('%Y-%m-%d')}-<slug>.md"
    return joined(
        f"# Plan\n{DATA}",
        f"The goal:\n{quoted(goal)}" if goal else "No goal was given. Take it from the conversation, or ask the user.",
        f"There is a plan already. Keep its tasks, ids and states:\n{quoted(plan.summary())}" if plan else "",
        steps(
            "Use `superpowers:brainstorming` to agree on a design."
            if wrapped
            else "Read the code that the goal touches, ask what is unclear, and agree on a design with the user.",
            f"Write the tasks to {path}, in the form that it has or else the one below."
            if table
            else f"Use `superpowers:writing-plans` to write {dated}. Stop before it executes the plan.",
            "Keep each task small enough for one commit. Name all its files, and the tasks it needs (`Depends: 1, 2`):"
            " these decide what may run side by side.",
            f"Run `{workspace.cli} plans check-deps`, and fix what it reports.",
            "Commit the plan and show it to the user. Write no code: `/harness-work all` comes next.",
        ),
        FORM if table else "",
    )
