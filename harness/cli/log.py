from __future__ import annotations

import argparse
import time
from typing import Any

from harness import UserError
from harness.base import times
from harness.cli.common import add_json, print_json, printable, root_at, seconds_in, utc, workspace_at
from harness.guard.overrides import stoplog
from harness.guard.overrides.names import id_of, label_of
from harness.guard.rules.model import Rule
from harness.guard.verdict import rules_at
from harness.workspace import Workspace

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", metavar="WHEN", help="an age such as 2h or 7d, or a date such as 2027-01-31")
    parser.add_argument("--rule", metavar="ID", help="only the rule with this id or name")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    rules = rules_at(workspace.config(root_at(workspace)))
    entries = _matching(stoplog.entries(workspace), args.since, id_of(args.rule or "", rules))
    if args.json:
        print_json(entries)
        return 0
    for entry in entries:
        _print_entry(entry, rules, workspace)
    if not entries:
        print("Nothing in the log matches." if args.since or args.rule else "The guard has stopped nothing yet.")
    return 0


def _matching(entries: list[dict[str, Any]], since: str | None, rule: str) -> list[dict[str, Any]]:
    earliest = "" if since is None else utc(_moment(since)) or ""
    recent = [entry for entry in entries if entry["time"] >= earliest]
    return [entry for entry in recent if not rule or str(entry["rule"]).lower() == rule.lower()]


def _print_entry(entry: dict[str, Any], rules: list[Rule], workspace: Workspace) -> None:
    rule = label_of(str(entry["rule"] or "-"), rules)
    lifted = f", lifted ({entry['lifted']})" if entry["lifted"] else ""
    print(printable(f"{entry['time']}  {rule}  {entry['verdict']}{lifted}  in {workspace.show(str(entry.get('cwd')))}"))
    for line in filter(None, [f"{entry.get('tool')}: {entry['command'] or entry['path']}", entry.get("message")]):
        print("    " + printable(str(line)))


def _moment(text: str) -> float:
    try:
        if "-" in text:
            return times.from_stamp(text.strip().upper())
        return time.time() - seconds_in(text)
    except (ValueError, OverflowError, UserError):
        raise UserError(f"--since takes an age such as 2h or 7d, or a date such as 2027-01-31, not {text!r}.") from None
