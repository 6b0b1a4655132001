"""`harness review [task | 3-5 | all]`."""

from __future__ import annotations

import argparse

from harness import UserError
from harness.base.command_effects import ON_FEATURE_BRANCH, Writes
from harness.cli.common import repository_at, show, workspace_at
from harness.workflow.brief import brief
from harness.workflow.goals.prompt import after_verdict
from harness.workflow.isolation import Isolation, move_to
from harness.workflow.prompts import joined
from harness.workflow.review import Review
from harness.workflow.verdicts import APPROVE, REQUEST_CHANGES

EFFECTS = (Writes("Plans.md", "append", project=".", only=ON_FEATURE_BRANCH, when="--verdict --reset"),)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tasks", nargs="*", help="an id, a range such as 3-5 or a list; by default the whole branch")
    parser.add_argument("--brief", action="store_true", help="for the reviewer: the contract, evidence and changes")
    parser.add_argument("--base", default="", metavar="REF", help="by default, where the branch left main")
    parser.add_argument(
        "--verdict",
        type=lambda text: text.lower().replace("_", "-"),
        choices=(APPROVE, REQUEST_CHANGES),
        help="record the reviewer's answer",
    )
    parser.add_argument("--notes", default="", help="the findings, for the next round (default: the reviewer's reply)")
    parser.add_argument("--reset", action="store_true", help="count the rounds from 1 again")


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    repository = repository_at(workspace)
    workspace.config(repository.root).check_enabled("review")
    if repository.checkout().is_protected and (worktree := Isolation(repository).earlier_worktree()):
        show(f"The work is in a worktree. {move_to(worktree)}\nThen run this command again.")
        return 1
    if args.brief and args.verdict:
        raise UserError("--brief is for the reviewer, and --verdict for its answer. Give one of them.")
    review = Review(repository, " ".join(args.tasks), args.base)
    if args.reset:
        review.reset()
    if args.verdict == APPROVE:
        approved = review.approve(args.notes)
        show(joined(approved, after_verdict(repository_at(workspace_at()))))  # opened again, to see the new states
    elif args.verdict:
        show(review.request_changes(args.notes))
    else:
        show(brief(review) if args.brief else review.prompt())
    return 0
