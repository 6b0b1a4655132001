"""Start the next wave of tasks, and write the prompt that has the client carry it out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.base.pins import agent_name
from harness.plans.check import problems
from harness.plans.markers import WIP
from harness.plans.model import Plan, Task
from harness.text.display import printable
from harness.workflow import staffing
from harness.workflow.claims import Claims
from harness.workflow.prompts import DATA, code, has_superpowers, joined, quoted, steps, task_text
from harness.workflow.states import update
from harness.workflow.waves import about_waits, selection, waves_of
from harness.workspace import Workspace

EFFORTS = {
    "low": "make the smallest change that meets the definition of done",
    "medium": "cover the definition of done and the likely edge cases",
    "high": "weigh other designs first, and test edge cases and failures thoroughly",
}
SHOWN = 20  # waves, and notes


class Schedule(NamedTuple):
    wanted: str
    mode: str
    width: int
    waves: list[list[Task]]
    notes: list[str]

    @property
    def tasks(self) -> list[Task]:
        return [task for wave in self.waves for task in wave]


def schedule(plan: Plan, wanted: str, mode: str = "", width: int = 0) -> Schedule:
    wanted, tasks, held = selection(plan, wanted)
    ids = {task.id for task in tasks + held}
    notes = []
    for problem in (problem for problem in problems(plan) if problem.id in ids):
        if problem.kind == "duplicate":
            raise UserError(f"{plan.path}:{problem.line}: {problem.message}. Give each task its own.")
        notes.append(problem.message)
    notes += [f"{task.id} is left out: it is blocked, or waits for a blocked task." for task in held]
    notes += islice(_outside(plan, tasks, ids), SHOWN)
    mode = mode or staffing.mode_for(tasks)
    width = 1 if mode == staffing.SOLO else width or staffing.WORKERS
    return Schedule(wanted, mode, width, waves_of(plan, tasks, width), notes)


def _outside(plan: Plan, tasks: list[Task], selected: set[str]) -> Iterator[str]:
    """What ties `tasks` to those that are not selected."""
    running = [task for task in plan.tasks if task.state == WIP and task.id not in selected]
    rivals = _rivals(tasks, running)
    missing = about_waits(plan, lambda waits: [other for other in waits if other.id not in selected])
    for task in tasks:
        for other in missing(task):
            yield f"{task.id} depends on {other.id}, which is unfinished ({other.state}) and not selected."
        for other in rivals(task):
            yield f"{task.id} shares a file with {other.id}, which is in progress and not selected."


def _rivals(tasks: list[Task], running: list[Task]) -> Callable[[Task], list[Task]]:
    """For one of `tasks`, gives the running tasks with which it shares a file."""
    if not running:
        return lambda _: []
    claims = Claims(tasks + running)
    for slot, other in enumerate(running):
        claims.add(other, slot)

    def rivals(task: Task) -> list[Task]:
        slots = claims.clashes(task)
        return [other for slot, other in enumerate(running) if slots >> slot & 1] if slots else []

    return rivals


def start(workspace: Workspace, root: str, plan: Plan, order: Schedule) -> None:
    for task in order.waves[0]:
        if task.state != WIP:
            update(workspace, root, plan, task.id, WIP)


def prompt(workspace: Workspace, root: str, plan: Plan, order: Schedule) -> str:
    notes = quoted("\n".join(order.notes[:SHOWN]))
    if not order.waves:
        return joined("Nothing in this selection is left to start.", notes, quoted(plan.summary()))
    listed = [f"Wave {at}: {', '.join(task.id for task in wave)}" for at, wave in enumerate(order.waves[:SHOWN], 1)]
    return joined(
        f"# Work\nMode: {order.mode}\n{DATA}",
        quoted("\n".join([f"Plan: {disk.relative(plan.path, root)}", *listed])),
        f"There are {len(order.waves)} waves in all." if len(order.waves) > SHOWN else "",
        notes and f"Tell the user this first, and ask before you build on unfinished work:\n{notes}",
        "Wave 1 is now marked as in progress:",
        *map(task_text, order.waves[0]),
        steps(
            _who_works(workspace, root, plan, order),
            _method(workspace, root),
            *_closing_steps(workspace, root, order),
            _next_wave(workspace.cli, order),
        ),
    )


def _who_works(workspace: Workspace, root: str, plan: Plan, order: Schedule) -> str:
    if order.mode == staffing.SOLO:
        return "Do the task yourself."
    step = (
        f"Start one `{agent_name('harness-worker')}` subagent for each task of wave 1,"
        " all in one message, and wait for all."
        f" Give each its task's text, the next step, and the folder to work in: {printable(root)}."
        " Start no later wave. Tasks that turn out to share a file go one after the other."
    )
    if order.mode == staffing.BREEZING:
        step += " You lead, and write no code yourself."
    return step + "".join(staffing.Staff(workspace, root, plan, order.waves[0]).directions())


def _method(workspace: Workspace, root: str) -> str:
    method = "Work test-first: see a test fail, make it pass, and commit only the task's own files."
    if has_superpowers(workspace, root):
        method += " Use `superpowers:test-driven-development`, then `superpowers:verification-before-completion`."
    effort = workspace.config(root).text("work.default_effort")
    return f"{method} Effort is {effort}: {EFFORTS[effort]}."


def _closing_steps(workspace: Workspace, root: str, order: Schedule) -> list[str]:
    cli, config = workspace.cli, workspace.config(root)
    reviewed = config.flag("review.enable") and (order.mode == staffing.BREEZING or config.flag("work.auto_review"))
    looks_like_comment = any(task.id.startswith("#") for task in order.waves[0])  # to a shell
    id = "'<id>'" if looks_like_comment else "<id>"
    return [
        f"For each task, once the wave is committed, run `{cli} evidence collect --task {id}`. Fix what fails.",
        f"Run `{cli} review {id}` for each task and follow it. An approval marks the task as done."
        if reviewed
        else f"Run `{cli} plans set {id} done` for each task that meets its definition of done.",
        f"For a task that cannot be finished, run `{cli} plans set {id} blocked`, tell the user why, and stop.",
    ]


def _next_wave(cli: str, order: Schedule) -> str:
    if len(order.waves) == 1:
        return "Commit the plan's new states, and report to the user. Push nothing."
    flag = {staffing.SOLO: "--solo", staffing.BREEZING: "--breezing"}.get(order.mode, f"--parallel {order.width}")
    if order.mode == staffing.BREEZING and order.width != staffing.WORKERS:
        flag += f" --parallel {order.width}"
    return f"Run {code(f'{cli} work', order.wanted, *flag.split())} for the next wave."
