"""Where a goal is now and how far it got. No stage is stored, so none goes stale."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.plans.active import active_plan
from harness.plans.branch import is_bounded
from harness.plans.markers import DONE, FINISHED
from harness.plans.model import Plan, Task
from harness.workflow import gates
from harness.workflow.evidence import Assessment, assess
from harness.workflow.goals.landing import merged_branches
from harness.workflow.goals.records import Goal, Goals, matching, name_of, task_key
from harness.workflow.isolation import Isolation
from harness.workflow.verdicts import APPROVE, REQUEST_CHANGES, Verdicts, branch_verdict
from harness.workspace.branches import HEADS
from harness.workspace.git_commands import worktrees
from harness.workspace.repository import Repository
from harness.workspace.status import read_status

PLAN, WORK, TEST, REVIEW, MERGE = "plan", "work", "test", "review", "merge"
PARKED, MERGED, CLOSED = "parked", "merged", "closed"


class Progress(NamedTuple):
    goal: Goal
    stage: str
    root: str = ""  # the work tree that has its branch, if one does
    plan: Plan | None = None
    tasks: tuple[Task, ...] = ()
    reviews: tuple[tuple[str, str], ...] = ()  # a task's id and its verdict
    gates: tuple[tuple[str, str], ...] = ()
    verdict: str = ""  # on the whole branch
    evidence: Assessment | None = None  # looked at once no task is open

    @property
    def is_open(self) -> bool:
        return self.stage not in (MERGED, CLOSED)

    def unreviewed(self) -> list[str]:
        verdicts = dict(self.reviews)
        return [task.id for task in self.tasks if task.state == DONE and verdicts.get(task.id) != APPROVE]

    @property
    def is_approved(self) -> bool:
        """Whether the reviews cover the work as it is."""
        return not self.unreviewed() and self.verdict == APPROVE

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
            "branch_review": self.verdict,
            "evidence": self.evidence.state if self.evidence else "",
        }


def survey(repository: Repository) -> list[Progress]:
    """Every goal of the repository: the open ones first, then the newest."""
    return _progress_of_all(repository, _goals(repository))


def _goals(repository: Repository) -> list[Goal]:
    """Every goal where it is now, the newest first."""
    goals = Goals(repository.workspace, repository.root)
    found = []
    for goal in goals.all():
        moved = goal if goal.closed else _followed(repository, goal)
        found.append(goal if moved == goal else goals.save(moved))
    return found


def find(repository: Repository, query: str) -> list[Progress]:
    """The goals that match. Finished ones count only if no open one does. With no query, this work tree's is taken."""
    goals = matching(_goals(repository), query)
    if query and not goals:
        raise UserError(f"No goal matches {query!r}. See them all: {repository.workspace.cli} goal --all")
    found = _progress_of_all(repository, goals)
    return _preferring(found, lambda now: now.is_open) if query else _open_here(repository, found)


def known(repository: Repository, text: str) -> Progress | None:
    """The goal with this very text or name."""
    names = (text, name_of(text))
    return next(iter(_progress_of_all(repository, [goal for goal in _goals(repository) if goal.name in names])), None)


def here(repository: Repository) -> Progress:
    """How far the work on this branch is. Work that has no goal gets a nameless one, which is not stored."""
    checkout = repository.checkout()
    for now in _progress_of_all(repository, [goal for goal in _goals(repository) if goal.branch == checkout.branch]):
        if now.root == repository.root:
            return now
    plan = active_plan(repository.workspace, repository.root) if is_bounded(checkout) else None
    others = {task_key(task): task.state for task in plan.tasks} if plan else {}
    return _progress_in(repository, Goal("", "", 0.0, repository.root, checkout.branch, "", others, "", False))


def _open_here(repository: Repository, found: list[Progress]) -> list[Progress]:
    return _preferring([now for now in found if now.is_open], lambda now: now.root == repository.root)


def _preferring(found: list[Progress], is_better: Callable[[Progress], bool]) -> list[Progress]:
    return list(filter(is_better, found)) or found


def only(found: list[Progress]) -> Progress:
    if len(found) != 1:
        raise UserError("\n".join([f"{len(found)} goals match. Name one.", *(now.goal.name for now in found)]))
    return found[0]


def set_closed(repository: Repository, goal: Goal, closed: bool) -> Progress:
    saved = Goals(repository.workspace, repository.root).save(goal._replace(closed=closed))
    return _progress_of_all(repository, [saved])[0]


def _at(repository: Repository, root: str) -> Repository | None:
    place = repository.workspace.repository_rooted_at(root)
    return place if place and place.common_dir == repository.common_dir else None


def _followed(repository: Repository, goal: Goal) -> Goal:
    """The goal where it is now: in a worktree made from its branch, off main, or on its branch's new name."""
    place = _at(repository, goal.root)
    if not place:
        return goal
    if place.checkout().branch == goal.branch:
        place = _worktree_made_for(goal, place)
    elif goal.branch and not repository.protects(goal.branch) and not _is_renamed(goal.branch, place):
        return goal
    if not place or place.checkout().is_protected:
        return goal
    return goal._replace(root=place.root, branch=place.checkout().branch)


def _worktree_made_for(goal: Goal, place: Repository) -> Repository | None:
    isolation = Isolation(place)
    made = isolation.earlier_worktree() if isolation.earlier.get("topic") in ("", goal.text) else ""
    return _at(place, made) if made and made != goal.earlier_worktree else None


def _is_renamed(branch: str, place: Repository) -> bool:
    """Whether the branch that `place` is on used to be `branch`."""
    renames = place.line("reflog", "--format=%gs", HEADS + place.checkout().branch, "--")
    return not place.has_ref(HEADS + branch) and f"renamed {HEADS}{branch} to" in renames


def work_tree(repository: Repository, goal: Goal) -> Repository | None:
    for root in goal.root, repository.root:
        if (place := _at(repository, root)) and place.checkout().branch == goal.branch:
            return place
    for tree in worktrees(repository):
        if tree.ref == HEADS + goal.branch:
            return _at(repository, repository.workspace.real(tree.path))
    return None


def _own_tasks(goal: Goal, plan: Plan) -> list[Task]:
    """All tasks of its own file. Of another, those added since the start, or else the open ones once one has begun."""
    if goal.plan and plan.path.endswith("/" + goal.plan):
        return plan.tasks
    earlier = goal.earlier_tasks
    if added := [task for task in plan.tasks if task_key(task) not in earlier]:
        return added
    taken_over = [task for task in plan.tasks if earlier[task_key(task)] not in FINISHED]
    return taken_over if any(task.state != earlier[task_key(task)] for task in taken_over) else []


def _progress_of_all(repository: Repository, goals: list[Goal]) -> list[Progress]:
    """The open ones first."""
    found = [_progress(repository, goal) for goal in goals]
    merged = merged_branches(repository, [(now.goal.branch, now.goal.base) for now in found if now.stage == PARKED])
    for index, now in enumerate(found):
        if now.stage == PARKED and (now.goal.branch, now.goal.base) in merged:
            found[index] = now._replace(stage=MERGED)
    return sorted(found, key=lambda now: not now.is_open)


def _progress(repository: Repository, goal: Goal) -> Progress:
    """A goal whose branch no work tree has is PARKED here, even if it is merged."""
    if goal.closed:
        return Progress(goal, CLOSED)
    place = work_tree(repository, goal)
    if place:
        return _progress_in(place, goal)
    return Progress(goal, PARKED if repository.has_ref(HEADS + goal.branch) else CLOSED)


def _progress_in(place: Repository, goal: Goal) -> Progress:
    """How far a goal is whose branch this work tree has."""
    plan = active_plan(place.workspace, place.root)
    tasks = _own_tasks(goal, plan) if plan else []
    verdicts = Verdicts(place, plan)
    reviews = [(task.id, verdict) for task in tasks if (verdict := verdicts.of(task).verdict)]
    now = Progress(goal, WORK, place.root, plan if tasks else None, tuple(tasks), tuple(reviews))
    now = now._replace(gates=_gate_verdicts(place, goal))
    if not all(task.finished for task in tasks):
        return now
    if goal.merged_into(place) and not _has_uncommitted_work(place, now.plan):
        return now._replace(stage=MERGED)
    verdict = branch_verdict(place) if verdicts.of().time >= int(goal.started) else ""
    verdict = verdict or _verdict_of_earlier_release(verdicts, tasks)
    if not tasks and not verdict and not is_bounded(place.checkout()):
        return now._replace(stage=PLAN)
    now = now._replace(verdict=verdict, evidence=assess(place.workspace, place.root))
    return now._replace(stage=_stage_with_no_open_task(place, now))


def _verdict_of_earlier_release(verdicts: Verdicts, tasks: list[Task]) -> str:
    """Earlier releases kept verdicts for tasks alone, and not the files that they were given for."""
    given = [verdicts.of(task) for task in tasks if task.state == DONE]
    return APPROVE if given and all(one.verdict == APPROVE and not one.tree for one in given) else ""


def _has_uncommitted_work(place: Repository, plan: Plan | None) -> bool:
    own_plan = read_status(place, [disk.relative(plan.path, place.root)]) if plan else []
    return bool(own_plan or read_status(place, untracked="no"))


def _gate_verdicts(place: Repository, goal: Goal) -> tuple[tuple[str, str], ...]:
    return tuple(
        (record["kind"], f"{record['verdict']} (stale)" if record["stale"] else record["verdict"])
        for record in gates.verdicts(place)
        if record["branch"] == goal.branch and record["time"] >= int(goal.started)
    )


def _stage_with_no_open_task(place: Repository, now: Progress) -> str:
    is_tested = bool(now.evidence and now.evidence.allows_approval)
    if not now.tasks and _is_being_written(place, now, is_tested):
        return WORK
    if not is_tested:
        return TEST
    is_awaited = place.workspace.config(place.root).flag("review.enable") and not now.is_approved
    return REVIEW if is_awaited or dict(now.gates).get(gates.FINAL, APPROVE) != APPROVE else MERGE


def _is_being_written(place: Repository, now: Progress, is_tested: bool) -> bool:
    """For a bounded goal, which has no task to say so."""
    if now.verdict:
        return now.verdict == REQUEST_CHANGES
    return not is_tested or (place.commit("HEAD") == now.goal.base and not read_status(place))
