"""`harness retro metrics`."""

from __future__ import annotations

import argparse
import json
import os
from pathlib import Path

from harness import UserError
from harness.base import times
from harness.base.atomic import write_atomic
from harness.base.command_effects import Writes
from harness.cli.common import add_json, root_at, warn, workspace_at
from harness.cli.progress import Progress
from harness.clients.transcript_files import transcripts_at
from harness.retro.metrics import change, earlier, measure
from harness.retro.page_tables import markdown

EFFECTS = (Writes("{--out}", when="--out"), Writes("{--html}", when="--html"))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", nargs="?", default=".", help="a project, or a folder of transcripts")
    parser.add_argument("--since", metavar="YYYY-MM-DD", help="leave out what came before this day (UTC)")
    parser.add_argument("--out", metavar="FILE", help="write the JSON here and not to stdout")
    parser.add_argument("--markdown", action="store_true", help="print Markdown tables")
    parser.add_argument("--html", metavar="FILE", help="write a page with plots and tables")
    parser.add_argument("--prev", metavar="FILE", help="add the change against this earlier JSON")
    parser.add_argument("--corrections", action="store_true", help="list where you corrected, interrupted or rejected")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    since = times.from_day(args.since) if args.since else 0
    before = earlier(args.prev) if args.prev else None
    workspace = workspace_at(args.dir)
    files = transcripts_at(workspace, root_at(workspace))
    targets = [os.path.realpath(each) for each in (args.out, args.html) if each]
    if len(set(targets)) < len(targets) or any(os.path.realpath(file.path) in targets for file in files):
        raise UserError("--out and --html each need a file of their own, which is not a transcript.")
    if not files:
        warn(f"found no transcripts for {workspace.show(workspace.cwd)}. By default Claude Code keeps them 30 days.")
    with Progress("Reading transcripts") as progress:
        metrics = measure(files, since, args.corrections, progress)
    if before:
        metrics["change"] = change(metrics, before)
    text = json.dumps(metrics, indent=2) + "\n"
    if args.out:
        write_atomic(Path(args.out), text.encode())
    if args.html:
        from harness.retro.page import page

        write_atomic(Path(args.html), page(metrics).encode())
    if args.markdown or args.json or not targets:
        print(markdown(metrics) if args.markdown else text, end="")
    return 0
