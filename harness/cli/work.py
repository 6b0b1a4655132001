"""`harness work <task | 3-5 | all>`."""

from __future__ import annotations

import argparse

from harness import UserError
from harness.base.command_effects import ON_FEATURE_BRANCH, Unjudged, Writes
from harness.cli.common import repository_at, seconds_in, show, workspace_at
from harness.cli.isolate import NEW_WORKTREE, add_answers, isolate, isolation_of, told
from harness.clients import all_clients, default_client
from harness.plans.model import Plan
from harness.workflow import staffing, work
from harness.workflow.delegation import delegate
from harness.workflow.isolation import ASK
from harness.workflow.prompts import joined, plan_at
from harness.workspace.repository import Repository

EFFECTS = (
    Writes("Plans.md", "append", project=".", only=ON_FEATURE_BRANCH),
    Unjudged("Plans.md", "from a protected branch, it is written only after the move to a new one"),
    NEW_WORKTREE,
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tasks", nargs="*", help="an id, a range such as 3-5, a list or all; by default the next task")
    parser.add_argument("--solo", action="store_true", help="the session does the tasks itself")
    parser.add_argument("--parallel", type=int, metavar="N", help="up to N workers at once")
    parser.add_argument("--breezing", action="store_true", help="a lead, workers and an independent reviewer")
    own = default_client().name
    backends = [own, *(client.name for client in all_clients() if client.takes_delegated_tasks)]
    parser.add_argument("--backend", choices=backends, default=own, help="who does the task")
    parser.add_argument("--timeout", default="30m", metavar="TIME", help="how long Codex may take (default: 30m)")
    parser.add_argument("--auto-mode", action="store_true", help="use the mode that `harness recommend` gives")
    add_answers(parser)


def run(args: argparse.Namespace) -> int:
    repository = repository_at(workspace_at())
    workspace = repository.workspace
    workspace.config(repository.root).check_enabled("work")
    seconds, wanted = seconds_in(args.timeout), " ".join(args.tasks)
    _check_flags(args)
    mode, width = _mode(args), args.parallel or 0
    # Scheduled before isolation too, so that a mistake or a finished plan leaves no worktree behind.
    root = isolation_of(repository).decide(answer=args.answer).root
    plan = plan_at(workspace, root)
    order = work.schedule(plan, wanted, mode, width)
    if not order.waves:
        show(work.prompt(repository, plan, order))
        return 0
    if args.auto_mode:
        advice = staffing.Recommendation(workspace, root, plan, order.tasks)
        show(advice.text() + "\n")
        if advice.action != staffing.APPLY:
            show(advice.question(workspace.cli))
            return 0
        mode = advice.mode
    decision = isolate(repository, "", args.answer)
    if decision.action == ASK:
        show(told(decision))
        return 0
    if decision.protected:
        show(f"{told(decision)} Then run this command again. Nothing has started.")
        return 1
    place = repository_at(workspace_at(decision.root))
    plan = plan_at(place.workspace, place.root)
    order = work.schedule(plan, wanted, mode, width)
    show(joined(told(decision), _start(place, plan, order, _is_delegated(args), seconds)))
    return 0


def _start(place: Repository, plan: Plan, order: work.Schedule, is_delegated: bool, seconds: int) -> str:
    """Start the first batch, and return the prompt for what follows."""
    if order.waves and is_delegated:
        return delegate(place, plan, order, seconds)
    prompt = work.prompt(place, plan, order)  # first, so that a bad model name starts no task
    work.start(place, plan, order.batch().tasks)
    return prompt


def _is_delegated(args: argparse.Namespace) -> bool:
    return bool(args.backend != default_client().name)


def _check_flags(args: argparse.Namespace) -> None:
    has_workers = args.parallel or args.breezing
    if args.parallel is not None and args.parallel < 1:
        raise UserError("--parallel needs a number of workers from 1.")
    if _is_delegated(args) and has_workers:
        raise UserError("Codex takes one task at a time, so it goes with neither --parallel nor --breezing.")
    if args.solo and has_workers:
        raise UserError("--solo has no workers, so it goes with neither --parallel nor --breezing.")
    if args.auto_mode and any([args.solo, has_workers, _is_delegated(args)]):
        raise UserError("--auto-mode chooses who works, so it goes with no other mode, nor with --backend codex.")


def _mode(args: argparse.Namespace) -> str:
    flags = {staffing.SOLO: args.solo, staffing.BREEZING: args.breezing, staffing.PARALLEL: args.parallel}
    return next((mode for mode, given in flags.items() if given), "")
