from __future__ import annotations

import argparse

from harness.base.command_effects import ON_FEATURE_BRANCH, Writes
from harness.cli.common import repository_at, workspace_at
from harness.workflow.bounded import mark_bounded

EFFECTS = (Writes(".bounded", "append", project=".", only=ON_FEATURE_BRANCH),)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reason", nargs="+", help="why the task needs no plan, in a few words")


def run(args: argparse.Namespace) -> int:
    repository = repository_at(workspace_at())
    mark_bounded(repository, " ".join(args.reason))
    print(f"{repository.checkout().branch} is marked as a small task: its code may change without a plan.")
    return 0
