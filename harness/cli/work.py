"""`harness work <task | 3-5 | all>`."""

from __future__ import annotations

import argparse

from harness import UserError
from harness.base.command_effects import ON_FEATURE_BRANCH, Writes
from harness.cli.common import repository_at, seconds_in, workspace_at
from harness.cli.isolate import NEW_WORKTREE, add_answers, isolate, show, told
from harness.workflow import staffing, work
from harness.workflow.isolation import ASK, Isolation
from harness.workflow.prompts import check_enabled, joined, plan_at

EFFECTS = (Writes("Plans.md", "append", project=".", only=ON_FEATURE_BRANCH), NEW_WORKTREE)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tasks", nargs="*", help="an id, a range such as 3-5, a list or all; by default the next task")
    parser.add_argument("--solo", action="store_true", help="the session does the tasks itself")
    parser.add_argument("--parallel", type=int, metavar="N", help="up to N workers at once")
    parser.add_argument("--breezing", action="store_true", help="a lead, workers and an independent reviewer")
    parser.add_argument("--backend", choices=("claude", "codex"), default="claude", help="who does the task")
    parser.add_argument("--timeout", default="30m", metavar="TIME", help="how long Codex may take (default: 30m)")
    parser.add_argument("--auto-mode", action="store_true", help="use the mode that `harness recommend` gives")
    add_answers(parser)


def _mode(args: argparse.Namespace) -> str:
    if args.parallel is not None and args.parallel < 1:
        raise UserError("--parallel needs a number of workers from 1.")
    if args.backend == "codex" and (args.parallel or args.breezing):
        raise UserError("Codex takes one task at a time, so it goes with neither --parallel nor --breezing.")
    if args.solo and (args.parallel or args.breezing):
        raise UserError("--solo has no workers, so it goes with neither --parallel nor --breezing.")
    if args.auto_mode and (args.solo or args.parallel or args.breezing or args.backend == "codex"):
        raise UserError("--auto-mode chooses who works, so it goes with no other mode, nor with --backend codex.")
    flags = {staffing.SOLO: args.solo, staffing.BREEZING: args.breezing, staffing.PARALLEL: args.parallel}
    return next((mode for mode, given in flags.items() if given), "")


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    repository = repository_at(workspace)
    check_enabled(workspace, repository.root, "work")
    seconds = seconds_in(args.timeout)
    request = (" ".join(args.tasks), _mode(args), args.parallel or 0)
    # Scheduled before isolation too, so that a mistake or a finished plan leaves no worktree behind.
    root = Isolation(repository).decide(answer=args.answer).root
    plan = plan_at(workspace, root)
    order, preface = work.schedule(plan, *request), ""
    if args.auto_mode and order.waves:
        advice = staffing.Recommendation(workspace, root, plan, [task for wave in order.waves for task in wave])
        show(advice.text() + "\n")
        if advice.action != staffing.APPLY:
            show(advice.question(workspace.cli))
            return 0
        request = (request[0], advice.mode, 0)
    if order.waves:
        decision = isolate(repository, "", args.answer)
        preface = told(decision)
        if decision.action == ASK or decision.protected:
            show(preface if decision.action == ASK else f"{preface} Then run this command again. Nothing has started.")
            return int(decision.action != ASK)
        root, workspace = decision.root, workspace_at(decision.root)
        plan = plan_at(workspace, root)
        order = work.schedule(plan, *request)
    if order.waves and args.backend == "codex":
        from harness.workflow.delegation import delegate

        show(joined(preface, delegate(repository_at(workspace), plan, order, seconds)))
        return 0
    prompt = work.prompt(workspace, root, plan, order)  # first, so that a bad model name leaves no task started
    if order.waves:
        work.start(workspace, root, plan, order)
    show(joined(preface, prompt))
    return 0
