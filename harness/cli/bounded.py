from __future__ import annotations

import argparse

from harness import UserError
from harness.base.command_effects import ON_FEATURE_BRANCH, SwitchesToNewBranch, Writes
from harness.cli.common import repository_at, show, workspace_at
from harness.guard.overrides.trunk import takes_no_changes
from harness.workflow.bounded import mark_bounded, switch_to_new_branch
from harness.workflow.goals.prompt import bounded_steps

EFFECTS = (
    SwitchesToNewBranch("{--branch}", project="{-C}", when="--branch"),
    Writes(".bounded", "append", project="{-C}", only=ON_FEATURE_BRANCH),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reason", nargs="+", help="why the task needs no plan, in a few words")
    parser.add_argument("--branch", metavar="NAME", help="first switch to a new branch of this name, as from main")
    parser.add_argument("-C", dest="folder", default=".", help="for the repository in this folder")


def run(args: argparse.Namespace) -> int:
    reason = " ".join(" ".join(args.reason).split())
    if not reason:
        raise UserError('Give a reason, such as: harness bounded "fix a typo"')
    if args.branch is not None:
        switch_to_new_branch(repository_at(workspace_at(args.folder)), args.branch)
    repository = repository_at(workspace_at(args.folder))  # afresh, since HEAD may have moved
    checkout = repository.checkout()
    if checkout.is_protected and not takes_no_changes(repository):
        print(f"{checkout.branch or 'A detached HEAD'} needs no mark: its code may change without a plan.")
        return 0
    mark_bounded(repository, reason)
    print(f"{checkout.branch or 'This change'} is marked as a small task: its code may change without a plan.")
    show(bounded_steps(repository))
    return 0
