from __future__ import annotations

import argparse
import json

from harness import UserError
from harness.cli.common import root_at, warn, workspace_at
from harness.cli.moments import add_since
from harness.cli.progress import Progress
from harness.clients.transcript_files import transcripts_at
from harness.retro.blocks import ID, blocks
from harness.retro.past import Calls

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dirs", nargs="*", default=["."], metavar="DIR", help="a project (default: this one)")
    add_since(parser)
    parser.add_argument("--id-prefix", default="block", metavar="P", help="the start of each id (default: block)")


def run(args: argparse.Namespace) -> int:
    if not ID.fullmatch(args.id_prefix) or len(args.id_prefix) > 60:
        raise UserError("--id-prefix takes up to 60 letters, digits, dots and dashes.")
    found, skipped = {}, 0
    for workspace in [workspace_at(folder) for folder in args.dirs]:
        root = root_at(workspace)
        with Progress("Reading") as progress:
            calls = Calls(workspace, transcripts_at(workspace, root), progress)
            found.update({block["id"]: block for block in blocks(workspace, root, calls, args.since, args.id_prefix)})
        skipped += sum(calls.reader.skipped.values())
    for block in sorted(found.values(), key=lambda block: block["time"]):
        print(json.dumps(block))
    warn(f"{len(found)} stops, {skipped} records skipped. Fill in each label, then run `harness retro cases FILE`.")
    return 0
