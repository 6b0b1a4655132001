"""The order of work. Tasks that depend on each other or share a file are never in one wave."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from harness import UserError
from harness.plans import Plan, Task
from harness.plans.markers import BLOCKED
from harness.workflow.claims import Claims

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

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
            needed = next((each for each in trail[task] if each not in done), None)
            if needed is None:
                trail.popitem()
                done.add(task)
                walked.add(id(task.depends))
                yield task
            elif needed in trail:
                raise UserError(f"{plan.path}:{needed.line}: task {needed.id} is in a cycle of dependencies. Break it.")
            else:
                trail[needed] = ahead(needed)


def selection(plan: Plan, wanted: str) -> tuple[str, list[Task], list[Task]]:
    """What was asked for (by default the next task), its open tasks, and those that `all` leaves out as blocked."""
    if not wanted:
        following = plan.next_task()
        wanted = following.id if following else "all"
    tasks = [task for task in plan.select(wanted) if not task.finished]
    held: dict[Task, None] = {}
    if wanted.strip().lower() == "all" and any(task.state == BLOCKED for task in tasks):
        is_behind = about_waits(plan, lambda waits: any(each in held for each in waits))
        for task in in_order(plan, tasks):
            if task.state == BLOCKED or is_behind(task):
                held[task] = None
    return wanted, [task for task in tasks if task not in held], list(held)


def waves_of(plan: Plan, tasks: list[Task], width: int) -> list[list[Task]]:
    waves: list[list[Task]] = []
    chosen, claims = set(tasks), Claims(tasks)
    after: dict[Task, int] = {}  # the first wave for what depends on it; a task left out hands on what it waits for
    earliest = about_waits(plan, lambda waits: max((after[each] for each in waits), default=0))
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
            full |= (len(waves[at]) >= width) << at
            at += 1
        after[task] = at
    return waves
