from __future__ import annotations

import argparse
import sys
from pathlib import Path

from harness import UserError
from harness.base.store import Store
from harness.cli.common import add_json, print_json, printable, workspace_at
from harness.retro import labels

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="labelled output of `retro blocks`; by default, stdin")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    if not args.files and sys.stdin.isatty():
        raise UserError("Name the file that you saved from `harness retro blocks` and labelled.")
    blocks = []
    for name in args.files or ["-"]:
        blocks += labels.read(name, sys.stdin.buffer.read() if name == "-" else Path(name).expanduser().read_bytes())
    report = labels.add(Store(workspace_at().home), [case for case in blocks if case])
    report["unlabelled"] = blocks.count(None)
    if args.json:
        print_json(report)
        return 0
    print("{added} added, {updated} updated, {unlabelled} without a label skipped.".format(**report))
    for case in report["failing"]:
        print(printable("FAIL {id} at {at}: expected {expect}, got {got}. {message}".format(**case).rstrip()))
    if report["cases"]:
        print(f"{len(report['failing'])} of {report['cases']} cases fail today. The doctor runs {report['file']}.")
    return 0
