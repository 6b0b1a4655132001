"""Start the next wave of tasks, and write the prompt that has the client carry it out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.plans import Plan, Task
from harness.plans.check import problems
from harness.plans.markers import WIP
from harness.setup import plugin
from harness.text.display import printable
from harness.workflow import staffing
from harness.workflow.claims import Claims
from harness.workflow.prompts import DATA, code, has_superpowers, joined, quoted, steps, task_text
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


def schedule(plan: Plan, wanted: str, mode: str = "", width: int = 0) -> Schedule:
    wanted, tasks, held = selection(plan, wanted)
    ids = {task.id for task in tasks + held}
    notes = []
    for problem in (each for each in problems(plan) if each.id in ids):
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
    claims = Claims(tasks + running if running else [])
    for slot, other in enumerate(running):
        claims.add(other, slot)
    missing = about_waits(plan, lambda waits: [each for each in waits if each.id not in selected])
    for task in tasks:
        for other in missing(task):
            yield f"{task.id} depends on {other.id}, which is unfinished ({other.state}) and not selected."
        if running and (slots := claims.clashes(task)):
            for other in (each for slot, each in enumerate(running) if slots >> slot & 1):
                yield f"{task.id} shares a file with {other.id}, which is in progress and not selected."


def start(workspace: Workspace, root: str, plan: Plan, order: Schedule) -> None:
    from harness.workflow.states import update

    for task in order.waves[0]:
        if task.state != WIP:
            update(workspace, root, plan, task.id, WIP)


def prompt(workspace: Workspace, root: str, plan: Plan, order: Schedule) -> str:
    notes = quoted("\n".join(order.notes[:SHOWN]))
    if not order.waves:
        return joined("Nothing in this selection is left to start.", notes, quoted(plan.summary()))
    cli, config, wave = workspace.cli, workspace.config(root), order.waves[0]
    effort = config.text("work.default_effort")
    reviewed = config.flag("review.enable") and (order.mode == staffing.BREEZING or config.flag("work.auto_review"))
    flag = {staffing.SOLO: "--solo", staffing.BREEZING: "--breezing"}.get(order.mode, f"--parallel {order.width}")
    if order.mode == staffing.BREEZING and order.width != staffing.WORKERS:
        flag += f" --parallel {order.width}"
    listed = [f"Wave {at}: {', '.join(task.id for task in each)}" for at, each in enumerate(order.waves[:SHOWN], 1)]
    id = "'<id>'" if any(task.id.startswith("#") for task in wave) else "<id>"  # or a shell takes it for a comment
    method = "Work test-first: see a test fail, make it pass, and commit only the task's own files."
    if has_superpowers(workspace, root):
        method += " Use `superpowers:test-driven-development`, then `superpowers:verification-before-completion`."
    models = [] if order.mode == staffing.SOLO else staffing.Staff(workspace, root, plan, wave).directions()
    return joined(
        f"# Work\nMode: {order.mode}\n{DATA}",
        quoted("\n".join([f"Plan: {disk.relative(plan.path, root)}", *listed])),
        f"There are {len(order.waves)} waves in all." * (len(order.waves) > SHOWN),
        notes and f"Tell the user this first, and ask before you build on unfinished work:\n{notes}",
        "Wave 1 is now marked as in progress:",
        *map(task_text, wave),
        steps(
            "Do the task yourself."
            if order.mode == staffing.SOLO
            else f"Start one `{plugin.agent('harness-worker')}` subagent for each task of wave 1,"
            " all in one message, and wait for all."
            f" Give each its task's text, the next step, and the folder to work in: {printable(root)}. "
            + "Start no later wave. Tasks that turn out to share a file go one after the other."
            + " You lead, and write no code yourself." * (order.mode == staffing.BREEZING)
            + "".join(models),
            f"{method} Effort is {effort}: {EFFORTS[effort]}.",
            f"For each task, once the wave is committed, run `{cli} evidence collect --task {id}`. Fix what fails.",
            f"Run `{cli} review {id}` for each task and follow it. An approval marks the task as done."
            if reviewed
            else f"Run `{cli} plans set {id} done` for each task that meets its definition of done.",
            f"For a task that cannot be finished, run `{cli} plans set {id} blocked`, tell the user why, and stop.",
            f"Run {code(f'{cli} work', order.wanted, *flag.split())} for the next wave."
            if len(order.waves) > 1
            else "Commit the plan's new states, and report to the user. Push nothing.",
        ),
    )
