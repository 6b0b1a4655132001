"""A goal's record, `projects/<name>/goal.json` under the memory root, and the search for one."""

from __future__ import annotations

import json
import time
import unicodedata
from typing import NamedTuple

from harness import UserError
from harness.base import disk, times
from harness.base.store import Store, digest
from harness.plans.active import active_plan, assign_plan
from harness.plans.branch import PLAN_FOLDERS
from harness.plans.model import Task
from harness.sessions import own_session
from harness.text.counts import first_free
from harness.workflow.goals import landing
from harness.workflow.prompts import slug
from harness.workspace import Workspace
from harness.workspace.projects import data_folder
from harness.workspace.repository import Repository
from harness.workspace.status import read_status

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
    # Records of earlier releases lack the rest.
    plan: str = ""  # its own plan file, from the root. A bounded goal never writes it
    session: str = ""  # the one that started it

    def merged_into(self, repository: Repository) -> str:
        return landing.merged_into(repository, self.branch, self.base)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".!?。 ")


def name_of(text: str) -> str:
    """A goal's name. Letter case and the closing full stop make no new one; the digest keeps `C` and `C++` apart."""
    return f"{_slug(text)}-{digest(_folded(text))[-8:]}"


def _slug(text: str) -> str:
    return slug(_folded(text), 40) or "goal"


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
            record = {**Goal._field_defaults, **self.store.record(f"{self.folder}/{name}/goal.json"), "name": name}
            fields = [record.get(field) for field in Goal._fields]
            if all(map(isinstance, fields, (str, str, float, str, str, str, dict, str, bool, str, str))):
                goals.append(Goal._make(fields))
        return sorted(goals, key=lambda goal: -goal.started)

    def save(self, goal: Goal) -> Goal:
        data_folder(self.workspace, self.root, create=True)
        text = json.dumps(goal._asdict(), indent=2, ensure_ascii=False) + "\n"
        self.store.write(f"{self.folder}/{goal.name}/goal.json", text.encode("utf-8", "backslashreplace"))
        assign_plan(self.workspace, self.root, goal.branch, goal.plan, is_over=goal.closed)
        return goal

    def start(self, text: str, place: Repository, earlier_worktree: str) -> Goal:
        plan = active_plan(place.workspace, place.root)
        goal = Goal(
            name=name_of(text),
            text=text,
            started=time.time(),
            root=place.root,
            branch=place.checkout().branch,
            base=place.commit("HEAD"),
            earlier_tasks={task_key(task): task.state for task in plan.tasks} if plan else {},
            earlier_worktree=earlier_worktree,
            closed=False,
            plan=self.free_plan_name(text),
            session=own_session(self.workspace),
        )
        return self.save(goal)

    def free_plan_name(self, text: str) -> str:
        """A plan file that neither this work tree nor another goal has, so that no two goals meet in a merge."""
        taken = {goal.plan for goal in self.all()}
        stem = f"{PLAN_FOLDERS[0]}/{times.day()}-{_slug(text)}"
        return first_free(stem, lambda name: f"{name}.md" in taken or disk.kind(f"{self.root}/{name}.md")) + ".md"


def current(repository: Repository) -> Goal | None:
    """The newest goal on this work tree's branch, unless it is closed, or merged with nothing changed since."""
    goals = Goals(repository.workspace, repository.root).all()
    goal = next((goal for goal in goals if goal.branch == repository.checkout().branch and not goal.closed), None)
    return None if goal and goal.merged_into(repository) and not read_status(repository, untracked="no") else goal
