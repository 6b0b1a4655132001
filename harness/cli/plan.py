"""`harness plan [goal]`."""

from __future__ import annotations

import argparse

from harness.cli.common import repository_at, workspace_at
from harness.cli.isolate import NEW_WORKTREE, add_answers, isolate, show, told
from harness.workflow import planning
from harness.workflow.isolation import ASK
from harness.workflow.prompts import check_enabled, joined

EFFECTS = (NEW_WORKTREE,)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("goal", nargs="*", help="what the plan is for")
    add_answers(parser)


def run(args: argparse.Namespace) -> int:
    workspace, goal = workspace_at(), " ".join(args.goal).strip()
    repository = repository_at(workspace)
    check_enabled(workspace, repository.root, "plan")
    decision = isolate(repository, goal, args.answer)
    prompt = "" if decision.action == ASK else planning.prompt(workspace_at(decision.root), decision.root, goal)
    show(joined(told(decision), prompt))
    return 0
