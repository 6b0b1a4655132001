from __future__ import annotations

import argparse
import os
from pathlib import Path

from harness.base import disk
from harness.base.atomic import write_atomic
from harness.base.command_effects import IF_MISSING, Writes
from harness.cli.common import root_at, workspace_at
from harness.config import OWN_FILE, USER_FILE
from harness.config.pages import template

EFFECTS = (
    Writes("{root}/harness.toml", only=IF_MISSING, sets_nothing=True, when="root"),
    Writes("harness.toml", project=".", only=IF_MISSING, sets_nothing=True, unless="root"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", nargs="?", help="the folder to write it in (default: this work tree's root)")


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at(args.root or ".")
    folder = workspace.real(workspace.cwd) if args.root else root_at(workspace)
    path = disk.join(folder, OWN_FILE)
    if os.path.lexists(path):
        print(f"{workspace.show(path)} already exists, and is left as it is.")
        return 0
    write_atomic(Path(path), template().encode())
    print(f"Wrote {workspace.show(path)}. Edit it, then run `harness validate config`.")
    if folder != root_at(workspace) or folder == workspace.home:
        print(f"Note: it is read only at a project's root. Settings for every project go in ~/{USER_FILE}.")
    return 0
