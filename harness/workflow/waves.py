"""The order of work. Tasks that depend on each other or share a file are never in one wave."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from harness import UserError
from harness.plans.markers import BLOCKED
from harness.plans.model import Plan, Task
from harness.workflow.claims import Claims

Answer = TypeVar("Answer")


def about_waits(plan: Plan, question: Callable[[list[Task]], Answer]) -> Callable[[Task], Answer]:
    """Asks `question` of what a task waits for, and only once for all the tasks that wait for one phase."""
    answers: dict[int, Answer] = {}

    def answer(task: Task) -> Answer:
        if id(task.depends) not in answers:
            answers[id(task.depends)] = question(plan.waits_for(task))
        return answers[id(task.depends)]

    return answer


def in_order(plan: Plan, tasks: list[Task]) -> Iterator[Task]:
    """`tasks` and all that they wait for, each after what it waits for."""
    done: set[Task] = set()
    walked: set[int] = set()  # tasks share their lists of dependencies, and once through each is enough

    def ahead(task: Task) -> Iterator[Task]:
        return iter(() if id(task.depends) in walked else plan.waits_for(task))

    for start in tasks:
        trail = {} if start in done else {start: ahead(start)}
        while trail:
            task = next(reversed(trail))
            needed = next((other for other in trail[task] if other not in done), None)
            if needed is None:
                trail.popitem()
                done.add(task)
                walked.add(id(task.depends))
                yield task
            elif needed in trail:
                raise UserError(f"{plan.path}:{needed.line}: task {needed.id} is in a cycle of dependencies. Break it.")
            else:
                trail[needed] = ahead(needed)


class Selection(NamedTuple):
    wanted: str  # as the user wrote it, or the next task's id
    tasks: list[Task]  # the open ones among them
    held: list[Task]  # what `all` leaves out: blocked tasks, and those that wait for one


def selection(plan: Plan, wanted: str) -> Selection:
    if not wanted:
        following = plan.next_task()
        wanted = following.id if following else "all"
    tasks = [task for task in plan.select(wanted) if not task.finished]
    held = _held(plan, tasks) if wanted.strip().lower() == "all" else {}
    return Selection(wanted, [task for task in tasks if task not in held], list(held))


def _held(plan: Plan, tasks: list[Task]) -> dict[Task, None]:
    held: dict[Task, None] = {}
    if any(task.state == BLOCKED for task in tasks):
        is_behind = about_waits(plan, lambda waits: any(other in held for other in waits))
        for task in in_order(plan, tasks):
            if task.state == BLOCKED or is_behind(task):
                held[task] = None
    return held


def waves_of(plan: Plan, tasks: list[Task], width: int) -> list[list[Task]]:
    waves: list[list[Task]] = []
    chosen, claims = set(tasks), Claims(tasks)
    after: dict[Task, int] = {}  # the first wave for what depends on it; a task left out hands on what it waits for
    earliest = about_waits(plan, lambda waits: max((after[other] for other in waits), default=0))
    full = 0  # a bit for each wave
    for task in in_order(plan, tasks):
        at = earliest(task)
        if task in chosen:
            closed = (full | claims.clashes(task)) >> at
            at += (~closed & (closed + 1)).bit_length() - 1  # the lowest bit that is not set
            if at == len(waves):
                waves.append([])
            waves[at].append(task)
            claims.add(task, at)
            if len(waves[at]) >= width:
                full |= 1 << at
            at += 1
        after[task] = at
    return waves
