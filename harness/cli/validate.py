from __future__ import annotations

import argparse
import os

from harness import UserError, disk
from harness.cli.common import add_json, print_json, printable, root_at, workspace_at
from harness.config import OWN_FILE
from harness.config.examples import check_examples
from harness.config.file import ConfigFile
from harness.config.layers import files_for


def configure(parser: argparse.ArgumentParser) -> None:
    subjects = parser.add_subparsers(title="what to check", metavar="SUBJECT", required=True, dest="subject")
    config = subjects.add_parser("config", help="config files, and the examples of their custom rules")
    which = config.add_mutually_exclusive_group()
    which.add_argument("file", nargs="?", metavar="FILE", help=f"default: this work tree's {OWN_FILE}")
    which.add_argument("--all", action="store_true", help="every layer that applies here, your own file included")
    add_json(config)
    config.set_defaults(check=_config)


def run(args: argparse.Namespace) -> int:
    return int(args.check(args))


def _config(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    root = root_at(workspace)
    if args.file:
        path = os.path.abspath(os.path.expanduser(args.file))
        if not os.path.exists(path):
            raise UserError(f"{args.file} does not exist.")
        files = [ConfigFile(path, workspace.show(path))]
        root = workspace.work_tree(workspace.real(disk.parent(path))) or root
    else:
        files = files_for(workspace, root)
        if not args.all:  # without the usual file, whatever does apply is more use than nothing
            files = [file for file in files if file.path == disk.join(root, OWN_FILE)] or files
    ignored = workspace.config(root).ignored
    reports = []
    for file in files:
        check_examples(file, workspace_at(root))
        notes = [note for note in ignored if note.startswith((file.label + ",", file.label + ":"))]
        reports.append({"file": file.path, "valid": not file.errors, "errors": file.errors, "ignored": notes})
        lines = [*(file.errors or [f"{file.label} is valid."]), *(f"Ignored: {note}" for note in notes)]
        if not args.json:
            print(*map(printable, lines), sep="\n")
    if args.json:
        print_json(reports)
    elif not files:
        print("There is no config file here, so the defaults hold. `harness init` writes one.")
    return int(any(file.errors for file in files))
