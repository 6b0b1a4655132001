from __future__ import annotations

import argparse

from harness.cli.common import printable, root_at, workspace_at
from harness.memory.modes import MODES, compact_in

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    text = "auto and mmx send redacted events to MiniMax; by default, the setting memory.mode"
    parser.add_argument("mode", nargs="?", type=str.lower, choices=MODES, help=text)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    used, report = compact_in(workspace, root_at(workspace), args.mode or "")
    print(printable(f"Mode: {used}"), report, sep="\n")
    for sign, entries in (("+", report.added), ("-", report.removed)):
        for entry in entries:
            print(printable(f"  {sign} {entry.topic}: {entry.text}"))
    return 0
