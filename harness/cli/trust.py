from __future__ import annotations

import argparse
import json

from harness import UserError
from harness.base.command_effects import UserOnly
from harness.cli.common import printable, root_at, workspace_at
from harness.config.file import ConfigFile
from harness.workspace import Workspace, trust
from harness.workspace.config_files import files_for, is_users

EFFECTS = (UserOnly("change which rules hold"),)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", nargs="?", default=".", help="a folder of the repository (default: this one)")
    parser.add_argument("--revoke", action="store_true", help="stop trusting this repository's config")


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at(args.root)
    root = root_at(workspace)
    if args.revoke:
        state = "is no longer trusted" if trust.revoke(workspace, root) else "was not trusted"
        print(f"The config of {workspace.show(root)} {state}.")
        return 0
    files = _files_to_trust(workspace, root)
    if not files:
        print(f"{workspace.show(root)} has no settings of its own, so there is nothing to trust.")
    for file in files:
        trust.trust(workspace, root, file)
        print(f"Trusted {file.label} as it is now. After an edit, trust it again.")
        for name, value in file.values.items():
            print(f"  {name} = {json.dumps(value)}")
    for note in workspace.config(root).ignored:
        print(f"Still ignored: {printable(note)}")
    return 0


def _files_to_trust(workspace: Workspace, root: str) -> list[ConfigFile]:
    """The repository's files that set anything. An error in any of them is a UserError."""
    files = [file for file in files_for(workspace, root) if not is_users(file, workspace)]
    errors = [error for file in files for error in file.errors]
    if errors:
        raise UserError("\n".join(["nothing was trusted. Fix this first:", *map(printable, errors)]))
    return [file for file in files if file.settings or file.custom]
