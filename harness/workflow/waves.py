"""The order of work. Tasks that depend on each other or share a file are never in one wave."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase

from harness import UserError
from harness.plans import Plan, Task


def share_a_file(one: Task, other: Task) -> bool:
    return any(_covers(a, b) or _covers(b, a) for a in map(_normal, one.files) for b in map(_normal, other.files))


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")).casefold()


def _covers(path: str, other: str) -> bool:
    return f"{other}/".startswith(f"{path}/") or ("*" in path and fnmatchcase(other, path.replace("**/", "*")))


def in_order(plan: Plan, tasks: list[Task]) -> Iterator[Task]:
    """`tasks` and all that they wait for, each after what it waits for."""
    done: set[Task] = set()
    for start in tasks:
        trail = {} if start in done else {start: iter(plan.waits_for(start))}
        while trail:
            task = next(reversed(trail))
            needed = next((each for each in trail[task] if each not in done), None)
            if needed is None:
                trail.popitem()
                done.add(task)
                yield task
            elif needed in trail:
                raise UserError(f"{plan.path}:{needed.line}: task {needed.id} is in a cycle of dependencies. Break it.")
            else:
                trail[needed] = iter(plan.waits_for(needed))


def waves_of(plan: Plan, tasks: list[Task], width: int) -> list[list[Task]]:
    waves: list[list[Task]] = []
    chosen = set(tasks)
    after: dict[Task, int] = {}  # the first wave for what depends on it; a task left out hands on what it waits for
    first_with_room = 0
    for task in in_order(plan, tasks):
        at = max((after[each] for each in plan.waits_for(task)), default=0)
        if task in chosen:
            at = max(at, first_with_room)
            while at < len(waves) and (len(waves[at]) >= width or any(share_a_file(task, each) for each in waves[at])):
                at += 1
            if at == len(waves):
                waves.append([])
            waves[at].append(task)
            while first_with_room < len(waves) and len(waves[first_with_room]) >= width:
                first_with_room += 1
            at += 1
        after[task] = at
    return waves
