"""harness new: start a repository with the kit's skeleton."""

from __future__ import annotations

import argparse

from harness.base.command_effects import Unjudged
from harness.cli.adopt import carry_out
from harness.setup.adopt import project

EFFECTS = (Unjudged("{dir}/*", "the folder is empty or new"),)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", help="a folder that is empty or does not exist")
    parser.add_argument("url", nargs="?", default="", metavar="ssh-url", help="becomes origin; nothing is pushed")


def run(args: argparse.Namespace) -> int:
    return carry_out(args.dir, lambda folder: project.new(folder, args.url))
