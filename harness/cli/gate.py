"""`harness gate plan | final | list`."""

from __future__ import annotations

import argparse
from typing import Any

from harness import UserError
from harness.base import times
from harness.cli.common import (
    add_json,
    print_json,
    print_table,
    printable,
    repository_at,
    seconds_in,
    show,
    workspace_at,
)
from harness.workflow import gates
from harness.workflow.prompts import DATA, joined, quoted

STALENESS = {True: "stale", False: "current", None: "another branch"}

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=(gates.PLAN, gates.FINAL, "list"), help="what to review, or list the verdicts")
    parser.add_argument("--base", default="", metavar="REF", help="for final: by default the protected branch")
    parser.add_argument("--timeout", default="9m", metavar="TIME", help="how long Codex may take (default: 9m)")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    repository = repository_at(workspace_at())
    if args.kind == "list":
        _list(gates.verdicts(repository), args.json)
        return 0
    try:
        record = gates.review(repository, args.kind, args.base, seconds_in(args.timeout))
    except UserError as error:
        raise UserError(printable(f"{error}\nThere is no verdict. This is not an approval.", "\n")) from None
    if args.json:
        print_json(record)
    else:
        stale = "It is already stale: the files changed during the review." if record["stale"] else ""
        show(joined(f"Verdict: {record['verdict']}", stale, DATA, quoted(record["findings"])))
    return 0 if record["verdict"] == gates.APPROVE and not record["stale"] else 3


def _list(stored: list[dict[str, Any]], as_json: bool) -> None:
    rows = [
        (record["kind"], record["branch"], record["verdict"], times.second(record["time"]), STALENESS[record["stale"]])
        for record in stored
    ]
    if as_json:
        print_json(stored)
    elif rows:
        print_table(rows)
    else:
        print("No gate has given a verdict here.")
