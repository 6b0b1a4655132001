from __future__ import annotations

import argparse

from harness import events


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=list(events.HANDLERS))


def run(args: argparse.Namespace) -> int:
    events.main([args.name])
    return 0
