"""Start the next waves of tasks, and write the prompt that has the client carry them out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from harness import UserError
from harness.base.pins import agent_name
from harness.plans.branch import is_bounded
from harness.plans.check import problems
from harness.plans.markers import WIP
from harness.plans.model import Plan, Task
from harness.text.display import printable
from harness.workflow import WORKER, staffing
from harness.workflow.claims import Claims
from harness.workflow.contract import Contract, write_contract
from harness.workflow.evidence import how_to_test
from harness.workflow.prompts import DATA, code, has_superpowers, joined, quoted, start_reviewer, steps
from harness.workflow.states import update_all
from harness.workflow.waves import about_waits, selection, waves_of
from harness.workspace.repository import Repository

BATCH = 12  # tasks that are handed out at once, and that one review then covers
ROOM_FOR_TERMS = 16_000  # the client cuts a command's output at 30,000 characters
SHOWN = 20  # notes


class Schedule(NamedTuple):
    wanted: str
    mode: str
    width: int
    waves: list[list[Task]]
    notes: list[str]

    @property
    def tasks(self) -> list[Task]:
        return [task for wave in self.waves for task in wave]

    def batch(self) -> Schedule:
        """The first waves, as many as one review can cover, and at least one."""
        sizes = accumulate(map(len, self.waves))
        return self._replace(waves=self.waves[: max(1, sum(size <= BATCH for size in sizes))])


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


def start(repository: Repository, plan: Plan, tasks: list[Task]) -> None:
    update_all(repository.workspace, repository.root, plan, [task.id for task in tasks if task.state != WIP], WIP)


def prompt(repository: Repository, plan: Plan, order: Schedule) -> str:
    """The steps for the first batch. Its workers' contracts are written on the way."""
    notes = quoted("\n".join(order.notes[:SHOWN]))
    if not order.waves:
        return joined("Nothing in this selection is left to start.", notes, quoted(plan.summary()))
    batch, is_solo = order.batch(), order.mode == staffing.SOLO
    contract = Contract(repository, plan, batch.tasks)
    return joined(
        f"# Work\nMode: {order.mode}. The plan is {printable(contract.plan_name)}.\n{DATA}",
        notes and f"Tell the user this first, and ask before you build on unfinished work:\n{notes}",
        _already_started(batch.tasks),
        joined(contract.terms(ROOM_FOR_TERMS), contract.last_review()) if is_solo else _waves(repository, plan, batch),
        steps(
            _on_your_own(repository, contract) if is_solo else _with_workers(repository, plan, batch),
            *closing_steps(repository, plan, batch),
            _next_batch(repository.workspace.cli, order) if batch.waves != order.waves else "",
        ),
        f"If a task cannot be finished, run `{repository.workspace.cli} plans set '<id>' blocked` and say why.",
    )


def _already_started(tasks: list[Task]) -> str:
    ids = ", ".join(task.id for task in tasks if task.state == WIP)
    return ids and (
        f"Handed out before: {ids}. See in `git log` and `git status` how far each got."
        " Go on from there, and skip those that are complete."
    )


def _waves(repository: Repository, plan: Plan, batch: Schedule) -> str:
    lines, testing = [], how_to_test(repository)
    for number, wave in enumerate(batch.waves, 1):
        lines.append(f"Wave {number}: {', '.join(task.id for task in wave)}")
        for task in wave:
            path = write_contract(repository, plan, task, testing)
            lines += [quoted(f"Task {task.label()}"), f"Contract: {printable(path)}"]
    return "\n".join(lines)


def _on_your_own(repository: Repository, contract: Contract) -> str:
    what = "the task yourself" if len(contract.tasks) == 1 else "the tasks yourself, in this order"
    step = f"Do {what}. {contract.method()} Commit each task's own files."
    if has_superpowers(repository.workspace, repository.root):
        step += " Use `superpowers:test-driven-development`."
    return step


def _with_workers(repository: Repository, plan: Plan, batch: Schedule) -> str:
    step = (
        f"Wave by wave, start one `{agent_name(WORKER)}` subagent for each task, all in one message, and wait"
        ' for all. Tell each only: "Your contract is <its path>."'
        " Tasks that turn out to share a file go one after the other."
    )
    if batch.mode == staffing.BREEZING:
        step += " You lead, and write no code yourself."
    return step + "".join(staffing.Staff(repository.workspace, repository.root, plan, batch.tasks).directions())


def closing_steps(repository: Repository, plan: Plan, batch: Schedule) -> list[str]:
    """One test run and one review for all the tasks."""
    workspace, config = repository.workspace, repository.workspace.config(repository.root)
    ids = ",".join(task.id for task in batch.tasks)
    tests = f"{how_to_test(repository)} Once is enough, after the last commit; again only after a fix."
    if config.flag("review.enable") and (batch.mode == staffing.BREEZING or config.flag("work.auto_review")):
        others_run = any(task.state == WIP and task not in batch.tasks for task in plan.tasks)
        is_named = others_run or is_bounded(repository.checkout())  # else the whole branch's review covers just these
        return [tests, start_reviewer(workspace, repository.root, ids if is_named else "")]
    done = code(f"{workspace.cli} plans set", ids, "done")
    return [tests, f"Run {done}, leaving out any task that misses its definition of done. Commit the plan."]


def _next_batch(cli: str, order: Schedule) -> str:
    flags = staffing.flags_for(order.mode, order.width)
    return f"Run {code(f'{cli} work', order.wanted, *flags)} for the tasks that are left."
