"""The order of work. Tasks that depend on each other or share a file are never in one wave."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase

from harness import UserError
from harness.plans import Plan, Task
from harness.plans.markers import BLOCKED


def share_a_file(one: Task, other: Task) -> bool:
    return any(_covers(a, b) or _covers(b, a) for a in map(normal, one.files) for b in map(normal, other.files))


def sharing_files(tasks: list[Task]) -> set[Task]:
    """Those that share a file with an earlier one. Only folders and patterns are compared pair by pair."""
    paths = {task: set(map(normal, task.files)) for task in tasks}
    every = {path for own in paths.values() for path in own}
    listed = "\n" + "\n".join(every)
    touches = {path: {path} for path in every}
    for wide in (path for path in every if "*" in path or f"\n{path}/" in listed):
        for path in (each for each in every if _covers(wide, each)):
            touches[wide].add(path)
            touches[path].add(wide)
    sharing = set()
    seen: set[str] = set()
    for task, own in paths.items():
        if any(touches[path] & seen for path in own):
            sharing.add(task)
        seen |= own
    return sharing


def normal(path: str) -> str:
    """One spelling for all that may name the same file."""
    if not path.isascii():
        from unicodedata import normalize

        path = normalize("NFC", path)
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


def selection(plan: Plan, wanted: str) -> tuple[str, list[Task], list[Task]]:
    """What was asked for (by default the next task), its open tasks, and those that `all` leaves out as blocked."""
    if not wanted:
        following = plan.next_task()
        wanted = following.id if following else "all"
    tasks = [task for task in plan.select(wanted) if not task.finished]
    held: dict[Task, None] = {}
    if wanted.strip().lower() == "all" and any(task.state == BLOCKED for task in tasks):
        for task in in_order(plan, tasks):
            if task.state == BLOCKED or any(each in held for each in plan.waits_for(task)):
                held[task] = None
    return wanted, [task for task in tasks if task not in held], list(held)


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
