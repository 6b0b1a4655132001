"""`harness retro start`: the first step of /harness-retro."""

from __future__ import annotations

import argparse

from harness.base import times
from harness.cli.common import add_json, print_json, printable, repository_at, workspace_at
from harness.cli.isolate import NEW_WORKTREE
from harness.cli.moments import add_since
from harness.retro.start import start

EFFECTS = (NEW_WORKTREE,)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", nargs="?", default=".", help="the project (default: this one)")
    add_since(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    since = times.minute(args.since).replace(" 00:00", "") if args.since else ""
    retro = start(repository_at(workspace_at(args.dir)), since)
    if args.json:
        print_json(retro._asdict())
        return 0
    lines = [f"Branch: {retro.branch}", f"Report: {retro.report}", f"Next finding: RT-{retro.next_finding}"]
    lines += ["Facts:", *(f"    {command}" for command in retro.facts), "Commit:", f"    {retro.commit}"]
    print(*map(printable, lines), sep="\n")
    return 0
