from __future__ import annotations

import argparse
import time

from harness import UserError
from harness.base import times
from harness.cli.common import add_json, print_json, printable, seconds_in, utc, workspace_at
from harness.guard.overrides import stoplog

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", metavar="WHEN", help="an age such as 2h or 7d, or a date such as 2027-01-31")
    parser.add_argument("--rule", metavar="ID", help="only this rule")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    since = "" if args.since is None else utc(_moment(args.since)) or ""
    entries = [
        entry
        for entry in stoplog.entries(workspace)
        if entry["time"] >= since and (not args.rule or str(entry["rule"]).lower() == args.rule.lower())
    ]
    if args.json:
        print_json(entries)
        return 0
    for entry in entries:
        lifted = f", lifted ({entry['lifted']})" if entry["lifted"] else ""
        place = workspace.show(str(entry.get("cwd")))
        print(printable(f"{entry['time']}  {entry['rule'] or '-'}  {entry['verdict']}{lifted}  in {place}"))
        for line in filter(None, [f"{entry.get('tool')}: {entry['command'] or entry['path']}", entry.get("message")]):
            print("    " + printable(str(line)))
    if not entries:
        print("Nothing in the log matches." if args.since or args.rule else "The guard has stopped nothing yet.")
    return 0


def _moment(text: str) -> float:
    try:
        if "-" in text:
            return times.from_stamp(text.strip().upper())
        return time.time() - seconds_in(text)
    except (ValueError, OverflowError, UserError):
        raise UserError(f"--since takes an age such as 2h or 7d, or a date such as 2027-01-31, not {text!r}.") from None
