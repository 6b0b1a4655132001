"""A goal's record, `projects/<name>/goal.json` under the memory root, and the search for one."""

from __future__ import annotations

import json
import re
import time
import unicodedata
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.base.store import Store, digest
from harness.plans.active import active_plan
from harness.plans.model import Task
from harness.workflow.isolation import Isolation
from harness.workspace import Workspace
from harness.workspace.projects import data_folder
from harness.workspace.repository import Repository

LONGEST = 2000


class Goal(NamedTuple):
    name: str
    text: str
    started: float
    root: str
    branch: str
    base: str  # the commit that it started from
    earlier_tasks: dict[str, str]  # the plan's states at the start, by `task_key`
    earlier_worktree: str  # one that isolation had made from here for other work
    closed: bool


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".!?。 ")


def name_of(text: str) -> str:
    """A goal's name. Letter case and the closing full stop make no new one; the digest keeps `C` and `C++` apart."""
    slug = "-".join(re.findall(r"[^\W_]+", _folded(text)))[:40].strip("-")
    return f"{slug or 'goal'}-{digest(_folded(text))[-8:]}"


def task_key(task: Task) -> str:
    return digest(f"{task.id} {task.title}")


def check(text: str) -> None:
    if not text:
        raise UserError("The goal is empty once its private parts are left out. Say what is to be done.")
    if len(text) > LONGEST:
        raise UserError(f"A goal has at most {LONGEST} characters, and this has {len(text)}. Put details in the plan.")


def matching(goals: list[Goal], query: str) -> list[Goal]:
    """The goal with this very text or name, else all whose text or branch holds each word."""
    words = _folded(query).split()
    exact = [goal for goal in goals if goal.name in (_folded(query), name_of(query))]
    return exact or [goal for goal in goals if all(word in _folded(f"{goal.text} {goal.branch}") for word in words)]


class Goals:
    """The goals of one repository, from whichever of its work trees."""

    def __init__(self, workspace: Workspace, root: str) -> None:
        self.workspace, self.root, self.store = workspace, root, Store(workspace.home)
        self.folder = data_folder(workspace, root) + "/projects"

    def all(self) -> list[Goal]:
        """The newest first. A damaged record is passed over."""
        goals = []
        for name in disk.entries(self.folder):
            record = {**self.store.record(f"{self.folder}/{name}/goal.json"), "name": name}
            fields = [record.get(field) for field in Goal._fields]
            if all(map(isinstance, fields, (str, str, float, str, str, str, dict, str, bool))):
                goals.append(Goal._make(fields))
        return sorted(goals, key=lambda goal: -goal.started)

    def save(self, goal: Goal) -> Goal:
        data_folder(self.workspace, self.root, create=True)
        text = json.dumps(goal._asdict(), indent=2, ensure_ascii=False) + "\n"
        self.store.write(f"{self.folder}/{goal.name}/goal.json", text.encode("utf-8", "backslashreplace"))
        return goal

    def start(self, text: str, place: Repository) -> Goal:
        plan = active_plan(place.workspace, place.root)
        tasks = {task_key(task): task.state for task in plan.tasks} if plan else {}
        where = place.root, place.checkout().branch, place.commit("HEAD")
        other = str(Isolation(place).earlier.get("worktree", ""))
        return self.save(Goal(name_of(text), text, time.time(), *where, tasks, other, False))
