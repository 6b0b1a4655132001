"""`harness retro start`: the first step of /harness-retro."""

from __future__ import annotations

import argparse
import os
import shlex

from harness import times
from harness.cli.common import add_json, print_json, printable, repository_at, workspace_at
from harness.retro.start import start


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", nargs="?", default=".", help="the project (default: this one)")
    parser.add_argument("--since", default="", metavar="YYYY-MM-DD", help="only sessions from this day on")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    day = args.since and times.day(times.from_day(args.since))
    repository = repository_at(workspace_at(args.dir))
    retro = start(repository, day)
    metrics = ["harness", "retro", "metrics", repository.root, *["--since", day] * bool(day)]
    previous = ["--prev", retro.previous_metrics] * bool(retro.previous_metrics)
    facts = [
        shlex.join([*metrics, *previous, "--out", retro.metrics, "--markdown"]),
        shlex.join([*metrics, "--corrections"]),
        shlex.join(["harness", "retro", "leftovers", repository.root, "--fetch", "--markdown"]),
    ]
    git = ["git", "-C", retro.worktree]
    files = [os.path.relpath(path, retro.worktree) for path in (retro.report, retro.metrics)]
    steps = [*git, "add", *files], [*git, "commit", "-m", "docs: add a retro", "--", *files]
    commit = " && ".join(map(shlex.join, steps))
    if args.json:
        print_json({**retro._asdict(), "facts": facts, "commit": commit})
        return 0
    lines = [f"Branch: {retro.branch}", f"Report: {retro.report}", f"Next finding: RT-{retro.next_finding}"]
    lines += ["Facts:", *(f"    {command}" for command in facts), "Commit:", f"    {commit}"]
    print(*map(printable, lines), sep="\n")
    return 0
