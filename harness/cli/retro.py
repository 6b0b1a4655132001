"""`harness retro`. A subcommand is a module `retro_<name>` here with `configure(parser)` and `run(args)`."""

from __future__ import annotations

import argparse
import importlib

from harness.cli import sentence
from harness.cli.parser import Parser

ACTIONS = {
    "start": "make the branch and the skeleton of a report",
    "leftovers": "list what closing forgot, with the commands that clear it",
    "metrics": "count what happened in a project's sessions",
    "blocks": "export real stops as redacted JSONL, to be labelled",
    "cases": "turn labelled blocks into cases that the doctor runs",
}

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="retro_action", metavar="ACTION", required=True)
    for name, summary in ACTIONS.items():
        actions.add_parser(name, help=summary, add_help=False, prefix_chars="\0").add_argument("rest", nargs="...")


def parser_for(name: str) -> argparse.ArgumentParser:
    module = importlib.import_module(f"harness.cli.retro_{name}")
    parser = Parser(prog=f"harness retro {name}", description=sentence(ACTIONS[name]))
    module.configure(parser)
    parser.set_defaults(run=module.run)
    return parser


def run(args: argparse.Namespace) -> int:
    own = parser_for(args.retro_action).parse_args(args.rest)
    status: int = own.run(own)
    return status
