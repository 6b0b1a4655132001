"""What is wrong with a plan's dependencies."""

from __future__ import annotations

from collections.abc import Iterator

from harness.plans.markers import ACCEPTED, DONE
from harness.plans.model import Plan, Task

NAMED = 10  # of the open tasks that one finished task depends on


class Problem:
    def __init__(self, kind: str, task: Task, message: str) -> None:
        self.kind = kind  # duplicate, unknown, done-on-open or cycle
        self.id = task.id
        self.line = task.line
        self.message = message


def problems(plan: Plan) -> list[Problem]:
    """What is wrong with the plan, in the order of its lines."""
    found = list(_cycles(plan))
    for task in plan.tasks:
        first = plan.task(task.id)
        if first is not task:
            found.append(Problem("duplicate", task, f"the id {task.id} is already used on line {first.line}"))
        for id in task.unknown_depends:
            found.append(Problem("unknown", task, f"{task.id} depends on {id}, which is not in the plan"))
        if task.state in (DONE, ACCEPTED):
            for other in plan.waits_for(task)[:NAMED]:
                message = f"{task.id} is {task.state}, but depends on {other.id} (line {other.line}: {other.state})"
                found.append(Problem("done-on-open", task, message))
    return sorted(found, key=lambda problem: problem.line)


def _ahead(task: Task, walked: set[int]) -> Iterator[str]:
    if id(task.depends) not in walked:
        yield from task.depends
        walked.add(id(task.depends))


def _cycles(plan: Plan) -> Iterator[Problem]:
    """Cycles that share no task, so that the report is never longer than the plan."""
    seen: set[str] = set()
    walked: set[int] = set()  # tasks share their lists of dependencies, and once through each is enough
    for start in plan.tasks:
        if start.id in seen:
            continue
        seen.add(start.id)
        trail, depths = [(start, _ahead(start, walked))], {start.id: 0}
        reported = -1  # the deepest place on the trail that is in a reported cycle
        while trail:
            task, rest = trail[-1]
            id = next(rest, None)
            if id is None:
                del depths[trail.pop()[0].id]
                reported = min(reported, len(trail) - 1)
            elif id not in seen:
                seen.add(id)
                depths[id] = len(trail)
                task = plan.task(id)
                trail.append((task, _ahead(task, walked)))
            elif depths.get(id, -1) > reported:
                ids = [member.id for member, _ in trail[depths[id] :]]
                reported = len(trail) - 1
                yield Problem("cycle", trail[depths[id]][0], "a cycle: " + " -> ".join([*ids, id]))
