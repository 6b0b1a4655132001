"""`harness plan [goal]`."""

from __future__ import annotations

import argparse

from harness.cli.common import repository_at, show, workspace_at
from harness.cli.goal import shown_again, start
from harness.cli.isolate import NEW_WORKTREE, add_answers, isolate, told
from harness.workflow import planning
from harness.workflow.goals import progress
from harness.workflow.goals.prompt import summary
from harness.workflow.isolation import ASK, move_to
from harness.workflow.prompts import cleaned, joined, quoted

EFFECTS = (NEW_WORKTREE,)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("goal", nargs="*", help="what the plan is for")
    add_answers(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    repository, text = repository_at(workspace), cleaned(workspace, " ".join(args.goal))
    workspace.config(repository.root).check_enabled("plan")
    here, known = progress.here(repository), progress.known(repository, text)
    if known and not (known.is_open and known.root):
        show(shown_again(repository, known))
    elif known or (here.goal.name and here.is_open):
        show(_for_an_open_goal(known or here, "" if known else text, args.answer, repository.root))
    elif text:
        show(start(repository, text, args.answer, planning.prompt)[1])
    else:
        again = f"`{workspace.cli} plan '<goal>'`"
        show(f"No goal was given. Take it from the conversation or ask the user, then run {again}.")
    return 0


def _for_an_open_goal(now: progress.Progress, addition: str, answer: str | None, current_root: str) -> str:
    decision = isolate(repository_at(workspace_at(now.root)), "", answer)
    if decision.action == ASK:
        return told(decision)
    return joined(
        summary(now),
        addition and f"The user now asks to plan:\n{quoted(addition)}",
        move_to(now.root) if now.root == decision.root != current_root else "",
        told(decision),
        planning.prompt(repository_at(workspace_at(decision.root)), now.goal),
    )
