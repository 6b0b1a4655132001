"""Where a goal is now and how far it got. No stage is stored, so none goes stale."""

from __future__ import annotations

from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.plans import Plan, Task, active_plan
from harness.plans.markers import DONE, FINISHED
from harness.workflow import gates
from harness.workflow.goals.records import Goal, Goals, matching, task_key
from harness.workflow.isolation import Isolation
from harness.workflow.review import APPROVE, Review
from harness.workspace.branches import HEADS, bases, tips
from harness.workspace.git_commands import worktrees
from harness.workspace.merged import landed
from harness.workspace.repository import Repository

PLAN, WORK, REVIEW, MERGE, PARKED, MERGED, CLOSED = "plan", "work", "review", "merge", "parked", "merged", "closed"


class Progress(NamedTuple):
    goal: Goal
    stage: str
    root: str = ""  # the work tree that has its branch, if one does
    plan: Plan | None = None
    tasks: tuple[Task, ...] = ()
    reviews: tuple[tuple[str, str], ...] = ()  # a task's id and its verdict
    gates: tuple[tuple[str, str], ...] = ()

    @property
    def is_open(self) -> bool:
        return self.stage not in (MERGED, CLOSED)

    def unreviewed(self) -> list[str]:
        verdicts = dict(self.reviews)
        return [task.id for task in self.tasks if task.state == DONE and verdicts.get(task.id) != APPROVE]

    def facts(self) -> dict[str, object]:
        return {
            "name": self.goal.name,
            "goal": self.goal.text,
            "stage": self.stage,
            "branch": self.goal.branch,
            "worktree": self.root,
            "plan": self.plan.path if self.plan else "",
            "tasks": {task.id: task.state for task in self.tasks},
            "reviews": dict(self.reviews),
            "gates": dict(self.gates),
        }


def survey(repository: Repository) -> list[Progress]:
    """Every goal of the repository: the open ones first, then the newest."""
    goals = Goals(repository.workspace, repository.root)
    found = []
    for goal in goals.all():
        moved = goal if goal.closed else _followed(repository, goal)
        found.append(_progress(repository, goal if moved == goal else goals.save(moved)))
    return sorted(found, key=lambda each: not each.is_open)


def find(repository: Repository, query: str) -> list[Progress]:
    """Finished goals count only when no open one matches. With no query, this work tree's goal comes before others."""
    everything = survey(repository)
    goals = matching([each.goal for each in everything], query)
    if query and not goals:
        raise UserError(f"No goal matches {query!r}. See them all: {repository.workspace.cli} goal --all")
    found = [each for each in everything if each.goal in goals]
    still_open = [each for each in found if each.is_open]
    if query:
        return still_open or found
    return [each for each in still_open if each.root == repository.root] or still_open


def set_closed(repository: Repository, query: str, closed: bool) -> Progress:
    found = find(repository, query)
    if len(found) != 1:
        raise UserError("\n".join([f"{len(found)} goals match. Name one.", *(each.goal.name for each in found)]))
    goal = Goals(repository.workspace, repository.root).save(found[0].goal._replace(closed=closed))
    return find(repository, goal.name)[0]


def _at(repository: Repository, root: str) -> Repository | None:
    place = repository.workspace.repository(root)
    return place if place and place.root == root and place.common_dir == repository.common_dir else None


def _followed(repository: Repository, goal: Goal) -> Goal:
    """After isolation made a worktree from the goal's branch, or its work tree left main or renamed the branch."""
    place = _at(repository, goal.root)
    if not place:
        return goal
    if place.checkout().branch == goal.branch:
        isolation = Isolation(place)
        made = isolation.earlier_worktree() if isolation.earlier.get("topic") in ("", goal.text) else ""
        place = _at(repository, made) if made and made != goal.earlier_worktree else None
    elif goal.branch and not repository.protects(goal.branch):
        renames = place.line("reflog", "--format=%gs", f"refs/heads/{place.checkout().branch}", "--")
        if repository.has_ref(f"refs/heads/{goal.branch}") or f"renamed refs/heads/{goal.branch} to" not in renames:
            return goal
    if not place or place.checkout().is_protected:
        return goal
    return goal._replace(root=place.root, branch=place.checkout().branch)


def _work_tree(repository: Repository, goal: Goal) -> Repository | None:
    for root in goal.root, repository.root:
        if (place := _at(repository, root)) and place.checkout().branch == goal.branch:
            return place
    for tree in worktrees(repository):
        if tree.ref == HEADS + goal.branch:
            return _at(repository, repository.workspace.real(tree.path))
    return None


def _own_tasks(goal: Goal, plan: Plan) -> list[Task]:
    """Those added since the start. Failing that, those that were open then, once work on one of them has begun."""
    earlier = goal.earlier_tasks
    if added := [task for task in plan.tasks if task_key(task) not in earlier]:
        return added
    taken_over = [task for task in plan.tasks if earlier[task_key(task)] not in FINISHED]
    return taken_over if any(task.state != earlier[task_key(task)] for task in taken_over) else []


def _is_merged(repository: Repository, goal: Goal) -> bool:
    ref = HEADS + goal.branch
    if repository.protects(goal.branch) or tips(repository).get(ref) in (None, goal.base):
        return False
    return bool(landed(repository, {ref: bases(repository)}))


def _progress(repository: Repository, goal: Goal) -> Progress:
    if goal.closed:
        return Progress(goal, CLOSED)
    place = _work_tree(repository, goal)
    if not place:
        if not repository.has_ref(f"refs/heads/{goal.branch}"):
            return Progress(goal, CLOSED)
        return Progress(goal, MERGED if _is_merged(repository, goal) else PARKED)
    workspace, root = place.workspace, place.root
    plan = active_plan(workspace, root)
    tasks = _own_tasks(goal, plan) if plan else []
    if not plan or not tasks:
        return Progress(goal, PLAN, root)
    reviews = [(task.id, verdict) for task in tasks if (verdict := Review(place, plan, task).verdict)]
    verdicts = [
        (each["kind"], each["verdict"] + " (stale)" * bool(each["stale"]))
        for each in gates.verdicts(workspace, root)
        if each["branch"] == goal.branch and each["time"] >= int(goal.started)
    ]
    now = Progress(goal, WORK, root, plan, tuple(tasks), tuple(reviews), tuple(verdicts))
    if not all(task.finished for task in tasks):
        return now
    if _is_merged(repository, goal) and not place.line("status", "--porcelain", "--", disk.relative(plan.path, root)):
        return now._replace(stage=MERGED)
    is_awaited = workspace.config(root).flag("review.enable") and now.unreviewed()
    return now._replace(stage=REVIEW if is_awaited or dict(verdicts).get(gates.FINAL, APPROVE) != APPROVE else MERGE)
