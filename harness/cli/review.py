"""`harness review <task>`."""

from __future__ import annotations

import argparse

from harness.base.command_effects import ON_FEATURE_BRANCH, Writes
from harness.cli.common import repository_at, workspace_at
from harness.cli.isolate import show
from harness.workflow.isolation import Isolation, move_to
from harness.workflow.prompts import check_enabled, plan_at
from harness.workflow.review import APPROVE, Review

EFFECTS = (Writes("Plans.md", "append", project=".", only=ON_FEATURE_BRANCH, when="--verdict --reset"),)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", help="the task's id")
    parser.add_argument("--base", default="", metavar="REF", help="by default, where the branch left main")
    parser.add_argument(
        "--verdict",
        type=lambda text: text.lower().replace("_", "-"),
        choices=(APPROVE, "request-changes"),
        help="record the reviewer's answer",
    )
    parser.add_argument("--notes", default="", help="with request-changes: the findings, for the next round")
    parser.add_argument("--reset", action="store_true", help="count the rounds from 1 again")


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    repository = repository_at(workspace)
    check_enabled(workspace, repository.root, "review")
    if repository.checkout().is_protected and (worktree := Isolation(repository).earlier_worktree()):
        show(f"The work is in a worktree. {move_to(worktree)}\nThen run this command again.")
        return 1
    plan = plan_at(workspace, repository.root)
    review = Review(repository, plan, plan.task(args.task))
    if args.reset:
        review.reset()
    show(review.record(args.verdict, args.notes) if args.verdict else review.prompt(args.base))
    return 0
