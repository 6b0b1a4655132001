from __future__ import annotations

import argparse
import sys

from harness import events


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=list(events.HOOKS), metavar="NAME", help="the hook: %(choices)s")


def run(args: argparse.Namespace) -> int:
    data = b"" if not sys.stdin or sys.stdin.isatty() else sys.stdin.buffer.read()
    events.main([args.name], data.strip() or b"{}")
    return 0
