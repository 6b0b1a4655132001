"""A task's sprint contract: what must hold for it to count as done."""

from __future__ import annotations

import os
import re
from pathlib import Path

from harness.base import times
from harness.plans.model import Plan, Task
from harness.workspace import Workspace
from harness.workspace.detect import commands

RISKS = {
    "needs-spike": r"needs-spike",
    "security-sensitive": r"\b(security|auth(n|z|entication|ori[sz]ation)?|permissions?|secrets?|passwords?)\b",
    "state-migration": r"\b(migrations?|schema)\b",
    "ux-regression": r"\b(ui|ux|browser|layout)\b",
}


def contract_for(workspace: Workspace, root: str, plan: Plan, task: Task) -> dict[str, object]:
    repository = workspace.repository(root)
    files = repository.names("ls-files", "-zco", "--exclude-standard") if repository else os.listdir(root)
    tests = commands(Path(root), files).get("Test", [])
    return {
        "schema_version": "sprint-contract.v1",
        "generated_at": times.stamp(),
        "source": {"plans_file": os.path.relpath(plan.path, root), "task_id": task.id},
        "task": {
            "id": task.id,
            "title": task.title,
            "definition_of_done": task.definition_of_done,
            "depends_on": task.depends,
            "status_at_generation": task.marker or task.state,
        },
        "contract": _terms(plan, task, tests),
        "advisor": {"enabled": False, "max_consults": 3},
        "review": {
            "status": "draft",
            "reviewer_profile": "runtime" if tests else "static",
            "max_iterations": workspace.config(root).number("review.max_review_rounds"),
            "reviewer_notes": [],
            "approved_at": None,
            "gaps": [],
            "followups": [],
        },
    }


def _terms(plan: Plan, task: Task, tests: list[str]) -> dict[str, object]:
    points = task.definition_of_done.splitlines() or [task.title]
    text = " ".join([task.title, *points, *task.tags]).lower()
    return {
        "checks": [
            {"id": f"dod-{n}", "source": f"{Path(plan.path).name}.DoD", "description": point}
            for n, point in enumerate(points, 1)
        ],
        "non_goals": [],
        "runtime_validation": [
            {"id": f"tests-{n}", "label": "The project's tests", "command": command}
            for n, command in enumerate(tests, 1)
        ],
        "browser_validation": [],
        "risk_flags": [flag for flag, pattern in RISKS.items() if re.search(pattern, text)],
        **_test_first_terms(task, tests, "tdd:required" in text),
    }


def _test_first_terms(task: Task, tests: list[str], is_demanded: bool) -> dict[str, object]:
    skip = next((tag for tag in task.tags if tag.lower().startswith(("tdd:skip", "skip:tdd"))), None)
    return {
        "tdd_required": not skip and (bool(tests) or is_demanded),
        "test_framework": tests[0] if tests else None,
        "test_todo_list": [],
        "skip_tdd_reason": skip and (skip[len("tdd:skip:") :] or skip),
    }
