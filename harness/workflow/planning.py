"""The prompts that have the client agree on a design, and write a goal's plan."""

from __future__ import annotations

import re
from pathlib import Path

from harness.base import disk
from harness.plans.active import active_plan
from harness.text.display import printable
from harness.workflow.goals.records import Goal, Goals
from harness.workflow.prompts import has_superpowers, joined, quoted, steps
from harness.workspace.detect import markdown_tools
from harness.workspace.repository import Repository

ISSUE = re.compile(r"(?i)(?:^|[\s(])#\d+\b|\bissues?[ /]#?\d+")
FORM = """# <The goal>

## Design

What was agreed and why, and every instruction of the user's. Workers and reviewers know only this file.

## Tasks

| Task | Content | DoD | Effort | Depends | Status |
|---|---|---|---|---|---|
| 1 | What to do, each file in backticks: `src/export.py` | A check with a yes or no answer | medium | - | cc:todo |"""
EFFORTS = (
    "State each task's effort, which picks its worker's model: low (mechanical), medium (ordinary),"
    " high (subtle or risky, such as security or concurrency) or max (it needs design of its own)."
)


def both_ways(place: Repository, goal: Goal) -> str:
    """For a goal that may turn out small enough to need no plan."""
    return joined(
        f"{_design(place, goal)} Then go one of these ways.",
        "## Bounded: a small change that fits the present design\n"
        f"Run `{place.workspace.cli} bounded '<why it is small>'`. It needs no plan file, no spec and no worker.",
        _users_tasks(place, goal),
        f"## Planned: anything else\n{_writing(place, goal)}",
    )


def prompt(place: Repository, goal: Goal) -> str:
    """For a goal that the user wants planned."""
    return joined(f"# Plan\n{_design(place, goal)}", _writing(place, goal), _users_tasks(place, goal))


def _design(place: Repository, goal: Goal) -> str:
    if has_superpowers(place.workspace, place.root):
        step = "Use `superpowers:brainstorming` to agree on a design."
    else:
        step = "Read the code that the goal touches, ask what is unclear, and agree on a design with the user."
    return f"Read the issue that the goal names. {step}" if ISSUE.search(goal.text) else step


def _users_tasks(place: Repository, goal: Goal) -> str:
    plan = active_plan(place.workspace, place.root)
    if not plan or not plan.open_tasks() or plan.path == disk.join(place.root, goal.plan):
        return ""
    return (
        f"## Already planned\n{quoted(plan.summary())}\n"
        f"If the goal is to do tasks of that plan, write no other: run `{place.workspace.cli} work <ids, or all>`."
    )


def _formatting(root: str) -> str:
    tools = " and ".join(markdown_tools(Path(root)))
    return tools and f"This project has {tools}. If its checks cover the plan's Markdown, format the plan to pass them."


def _writing(place: Repository, goal: Goal) -> str:
    workspace, root = place.workspace, place.root
    path = disk.join(root, goal.plan or Goals(workspace, root).free_plan_name(goal.text))
    form = ""
    if disk.kind(path):
        write = f"Add to {printable(path)}, in the form that it has. Keep its tasks, ids and states."
    elif has_superpowers(workspace, root):
        write = (
            f"Use `superpowers:writing-plans` to write {printable(path)}, with every instruction of the user's in its"
            " header. Give each task an `**Effort:**` and a `**Depends:**` line. Stop before it executes the plan."
        )
    else:
        write, form = f"Write the design and the tasks to {printable(path)}, in the form below.", FORM
    return joined(
        steps(
            write,
            "Keep each task small enough for one commit. Name all its files, and the ids of the tasks that it needs:"
            " these decide what may run side by side.",
            EFFORTS,
            "Run `openspec new change <id>` for the change to the specs. The tasks stay in the plan."
            if disk.kind(root + "/openspec")
            else "",
            _formatting(root),
            f"Commit the plan and show it to the user. Once they agree, run `{workspace.cli} work all`.",
        ),
        form,
    )
