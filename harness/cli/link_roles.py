from __future__ import annotations

import argparse

from harness.base.command_effects import Unjudged
from harness.cli.common import add_json, print_json, print_table, workspace_at
from harness.workflow.roles import FOLDER
from harness.workflow.roles.links import link

EFFECTS = (Unjudged(f"{{workspace}}/{FOLDER}/*", "it only adds links, and removes dead ones"),)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="WORKSPACE", help="the folder that you start sessions in")
    parser.add_argument("repositories", nargs="*", metavar="REPOSITORY", help="default: those directly in WORKSPACE")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    links = link(workspace_at(args.workspace), [workspace_at(folder).cwd for folder in args.repositories])
    if args.json:
        print_json(links)
    elif links:
        print_table([(made["role"], made["outcome"]) for made in links])
    else:
        print(f"Nothing to link: none of the repositories has a role in {FOLDER}/.")
    return 0
