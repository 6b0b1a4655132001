"""`harness retro metrics`."""

from __future__ import annotations

import argparse
import json
import os
from pathlib import Path

from harness import UserError
from harness.base.atomic import write_atomic
from harness.base.command_effects import Writes
from harness.cli.common import add_json, root_at, warn, workspace_at
from harness.cli.moments import add_since
from harness.cli.progress import Progress
from harness.clients import default_client
from harness.clients.transcript_files import transcripts_at
from harness.memory.learn.changes import in_words
from harness.retro.metrics import Metrics, change, earlier, measure
from harness.retro.page import page
from harness.retro.page_tables import markdown
from harness.workspace.instructions import Instructions

EFFECTS = (Writes("{--out}", when="--out"), Writes("{--html}", when="--html"))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", nargs="?", default=".", help="a project, or a folder of transcripts")
    add_since(parser)
    parser.add_argument("--out", metavar="FILE", help="write the JSON here and not to stdout")
    parser.add_argument("--markdown", action="store_true", help="print Markdown tables")
    parser.add_argument("--html", metavar="FILE", help="write a page with plots and tables")
    parser.add_argument("--prev", metavar="FILE", help="add the change against this earlier JSON")
    parser.add_argument("--corrections", action="store_true", help="list where you corrected, interrupted or rejected")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    before = earlier(args.prev) if args.prev else None
    workspace = workspace_at(args.dir)
    root = root_at(workspace)
    files = transcripts_at(workspace, root)
    _check_targets([path for path in (args.out, args.html) if path], [file.path for file in files])
    if not files:
        folder, client = workspace.show(workspace.cwd), default_client().title
        warn(f"found no transcripts for {folder}. By default {client} keeps them 30 days.")
    with Progress("Reading transcripts") as progress:
        metrics = measure(workspace, files, Instructions(root), in_words, args.since, args.corrections, progress)
    if before:
        metrics["change"] = change(metrics, before)
    _give_out(metrics, args)
    return 0


def _check_targets(paths: list[str], transcripts: list[str]) -> None:
    targets = {os.path.realpath(path) for path in paths}
    if len(targets) < len(paths) or not targets.isdisjoint(map(os.path.realpath, transcripts)):
        raise UserError("--out and --html each need a file of their own, which is not a transcript.")


def _give_out(metrics: Metrics, args: argparse.Namespace) -> None:
    text = json.dumps(metrics, indent=2) + "\n"
    if args.out:
        write_atomic(Path(args.out), text.encode())
    if args.html:
        write_atomic(Path(args.html), page(metrics).encode())
    if args.markdown:
        print(markdown(metrics), end="")
    elif args.json or not (args.out or args.html):
        print(text, end="")
