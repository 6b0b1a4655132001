"""What the commands share."""

from __future__ import annotations

import argparse
import json
import os

from harness import UserError
from harness.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace.repository import Repository


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def workspace_at(folder: str = ".") -> Workspace:
    path = os.path.abspath(os.path.expanduser(folder))
    if not os.path.isdir(path):
        raise UserError(f"{folder} is not a folder.")
    return Workspace(path, dict(os.environ))


def repository_at(workspace: Workspace) -> Repository:
    repository = workspace.repository(workspace.real(workspace.cwd))
    if not repository:
        raise UserError(f"{workspace.show(workspace.cwd)} is not in a git repository. Run this inside one.")
    return repository
