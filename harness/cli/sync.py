"""`harness sync`: generate the project's client files from harness.toml."""

from __future__ import annotations

import argparse
import difflib

from harness.base.command_effects import Writes
from harness.cli.common import add_json, print_json, printable, root_at, workspace_at
from harness.plans import CODE_PATHS
from harness.workflow.sync import SETTINGS, sync

EFFECTS = (
    Writes(CODE_PATHS, "append", project="{root}", unless="--check --dry-run"),
    Writes(SETTINGS, "edit", project="{root}", unless="--check --dry-run"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", nargs="?", default=".", help="the project (default: this one)")
    parser.add_argument("--dry-run", action="store_true", help="show the changes, and write nothing")
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if a file is out of date")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace, write = workspace_at(args.root), not (args.dry_run or args.check)
    changes = sync(workspace, root_at(workspace), write)
    if args.json:
        print_json({"files": list(changes), "written": write})
    elif not changes:
        print("The client files are up to date.")
    else:
        for name, update in changes.items():
            print(f"Wrote {name}." if write else f"{name} is out of date.")
            if args.dry_run:
                before, after = update.saved.text.splitlines(), update.text.splitlines()
                diff = difflib.unified_diff(before, after, name, name, n=0, lineterm="")
                print(*map(printable, diff), sep="\n")
    return int(args.check and bool(changes))
