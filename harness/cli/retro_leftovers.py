"""`harness retro leftovers`."""

from __future__ import annotations

import argparse
import re

from harness.cli.common import add_json, print_json, printable, repository_at, workspace_at
from harness.retro.leftovers import Survey


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", nargs="?", default=".", help="the project (default: this one)")
    parser.add_argument("--fetch", action="store_true", help="fetch the remotes first")
    parser.add_argument("--markdown", action="store_true", help="print Markdown, for a report")
    add_json(parser)


def _code(text: str) -> str:
    """A code span that no backtick in `text` can end."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " * ("`" in text)
    return f"{fence}{pad}{printable(text)}{pad}{fence}"


def _prose(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&~|@:$]", r"\\\g<0>", printable(text))


def run(args: argparse.Namespace) -> int:
    survey = Survey(repository_at(workspace_at(args.dir)), args.fetch)
    if args.json:
        print_json({"leftovers": [each._asdict() for each in survey.found], "notes": survey.notes})
        return 0
    for kind, name, why, command in survey.found:
        if args.markdown:
            print(f"- {kind} {_code(name)}: {_prose(why)}\n  - {_code(command)}")
        else:
            print(printable(f"{kind} {name}: {why}"), printable(f"    {command}"), sep="\n")
    total = f"\nLeftovers: {len(survey.found)}. Nothing was deleted." if survey.found else "No leftovers."
    print(total, *map(_prose if args.markdown else printable, survey.notes), sep="\n")
    return 0
