"""The sprint contract: all that a worker or a reviewer is told of the work, as text or as JSON."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from harness.base import disk, times
from harness.base.store import Store, digest
from harness.plans.branch import BOUNDED
from harness.plans.model import Plan, Task
from harness.text.display import printable
from harness.workflow import goals
from harness.workflow.prompts import DATA, joined, quoted, task_text
from harness.workflow.verdicts import REQUEST_CHANGES, Verdicts
from harness.workspace import Workspace
from harness.workspace.detect import commands
from harness.workspace.projects import data_folder
from harness.workspace.redactor import redactor_for
from harness.workspace.repository import Repository

EFFORTS = {
    "low": "Make the smallest change that meets the definition of done.",
    "medium": "Cover the definition of done and the likely edge cases.",
    "high": "Weigh other designs first, and test edge cases and failures thoroughly.",
}
RISKS = {
    "needs-spike": r"needs-spike",
    "security-sensitive": r"\b(security|auth(n|z|entication|ori[sz]ation)?|permissions?|secrets?|passwords?)\b",
    "state-migration": r"\b(migrations?|schema)\b",
    "ux-regression": r"\b(ui|ux|browser|layout)\b",
}
SKIPS_TESTS = ("tdd:skip", "skip:tdd")
SHORTEST_PART = 200  # characters: a task's title and the start of its definition of done


class Contract:
    """The terms for some tasks of a plan, or with none for the branch."""

    def __init__(self, repository: Repository, plan: Plan | None, tasks: Sequence[Task]) -> None:
        self.repository, self.workspace, self.tasks = repository, repository.workspace, tasks
        goal = goals.current(repository)
        self.goal = goal.text if goal else ""
        self.plan_name = disk.relative(plan.path, repository.root) if plan else ""
        self.design = plan.design if plan and tasks else _reason_for_no_plan(repository)
        verdicts = Verdicts(repository, plan)
        last = [verdicts.of(task) for task in tasks] or [verdicts.of()]
        self.notes = list(dict.fromkeys(old.notes for old in last if old.verdict == REQUEST_CHANGES and old.notes))

    def terms(self, room: int = 0) -> str:
        """The goal, the design and the tasks. With `room`, only about that many characters of them."""
        design = self._fitted(quoted(self.design), room // 3, self.plan_name)
        task_room = room and max((room - len(design)) // max(len(self.tasks), 1), SHORTEST_PART)
        tasks = [self._fitted(task_text(task), task_room, f"{self.plan_name}:{task.line}") for task in self.tasks]
        return joined(
            self.goal and f"## Goal\n{quoted(self.goal)}",
            design and f"## Design\n{design}",
            joined(*tasks) and f"## {'Task' if len(tasks) == 1 else 'Tasks'}\n{joined(*tasks)}",
        )

    def _fitted(self, text: str, room: int, source: str) -> str:
        shown = redactor_for(self.workspace).text(text, room)
        return f"{shown}\nRead the rest in {printable(source)}." if 0 < room < len(text) else shown

    def last_review(self) -> str:
        return "## The last review asked for\n" + joined(*map(quoted, self.notes)) if self.notes else ""

    def method(self) -> str:
        """How to go about the tasks."""
        config = self.workspace.config(self.repository.root)
        stated = {"high" if task.effort == "max" else task.effort for task in self.tasks}
        effort = (stated.pop() if len(stated) == 1 else "") or config.text("work.default_effort")
        if all(map(_skips_tests, self.tasks)):
            return f"The plan asks for no new test. {EFFORTS[effort]}"
        return f"Work test-first: see a test fail, then make it pass. {EFFORTS[effort]}"

    def for_worker(self, testing: str) -> str:
        """`testing` says how to run the tests. It takes a look at every file, so it is worked out once for all."""
        where = f"Work in {printable(self.repository.root)}. The plan is {printable(self.plan_name)}."
        return joined(
            f"# Sprint contract\n{where}\n{DATA}",
            self.terms(),
            self.last_review(),
            f"## Method\n{self.method()}\n{testing}",
        )


def write_contract(repository: Repository, plan: Plan, task: Task, testing: str) -> str:
    """Write a worker's contract outside the work tree, and return its path."""
    workspace, root = repository.workspace, repository.root
    name = re.sub(r"[^A-Za-z0-9.]+", "-", task.id).strip("-.")[:40]
    key = digest(f"{root}\n{plan.path}\n{task.id}")[-8:]
    path = f"{data_folder(workspace, root, create=True)}/contracts/task-{name}-{key}.md"
    text = Contract(repository, plan, [task]).for_worker(testing) + "\n"
    Store(workspace.home).write(path, text.encode("utf-8", "replace"))
    return path


def _reason_for_no_plan(repository: Repository) -> str:
    """What `harness bounded` was told, which is all the design that a small change has."""
    start = f"{repository.checkout().branch} # "
    lines = disk.read_text(disk.join(repository.root, BOUNDED)).splitlines()
    return next((line[len(start) :] for line in lines if line.startswith(start)), "")


def _skips_tests(task: Task) -> str:
    """The task's tag that says so, if it has one."""
    return next((tag for tag in task.tags if tag.lower().startswith(SKIPS_TESTS)), "")


def contract_for(workspace: Workspace, root: str, plan: Plan, task: Task) -> dict[str, object]:
    """The contract as JSON. Outside a repository there is no goal and no review."""
    repository = workspace.repository(root)
    contract = Contract(repository, plan, [task]) if repository else None
    files = repository.files() if repository else os.listdir(root)
    tests = commands(Path(root), files).get("Test", [])
    return {
        "schema_version": "sprint-contract.v2",
        "generated_at": times.stamp(),
        "source": {"plans_file": os.path.relpath(plan.path, root), "task_id": task.id},
        "goal": contract.goal if contract else "",
        "design": plan.design,
        "task": {
            "id": task.id,
            "title": task.title,
            "details": task.body,
            "files": task.files,
            "effort": task.effort,
            "definition_of_done": task.definition_of_done,
            "depends_on": task.depends,
            "status_at_generation": task.marker or task.state,
        },
        "contract": _checks(plan, task, tests),
        "review": {
            "reviewer_profile": "runtime" if tests else "static",
            "max_iterations": workspace.config(root).number("review.max_review_rounds"),
            "reviewer_notes": contract.notes if contract else [],
        },
    }


def _checks(plan: Plan, task: Task, tests: list[str]) -> dict[str, object]:
    points = task.definition_of_done.splitlines() or [task.title]
    text = " ".join([task.title, *points, *task.tags]).lower()
    skip = _skips_tests(task)
    return {
        "checks": [
            {"id": f"dod-{n}", "source": f"{Path(plan.path).name}.DoD", "description": point}
            for n, point in enumerate(points, 1)
        ],
        "runtime_validation": [
            {"id": f"tests-{n}", "label": "The project's tests", "command": command}
            for n, command in enumerate(tests, 1)
        ],
        "risk_flags": [flag for flag, pattern in RISKS.items() if re.search(pattern, text)],
        "tdd_required": not skip and (bool(tests) or "tdd:required" in text),
        "test_framework": tests[0] if tests else None,
        "skip_tdd_reason": skip[len("tdd:skip:") :] or skip or None,
    }
