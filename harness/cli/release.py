"""`harness release`."""

from __future__ import annotations

import argparse

from harness.cli import common
from harness.workflow.release import propose
from harness.workflow.release.prompt import prompt

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = common.workspace_at()
    proposal = propose(common.repository_at(workspace))
    if args.json:
        common.print_json({"ready": not proposal.blockers, **proposal._asdict()})
    else:
        common.show(prompt(proposal, workspace.cli))
    return 1 if proposal.blockers else 0
