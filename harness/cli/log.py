from __future__ import annotations

import argparse
from typing import Any

from harness.base import times
from harness.cli.common import add_json, print_json, printable, root_at, utc, workspace_at
from harness.cli.moments import add_since
from harness.guard.overrides import stoplog
from harness.guard.overrides.names import id_of, label_of
from harness.guard.rules.model import Rule
from harness.guard.verdict import rules_at
from harness.workspace import Workspace

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    add_since(parser)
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


def _matching(entries: list[dict[str, Any]], since: float, rule: str) -> list[dict[str, Any]]:
    earliest = utc(since) or ""
    recent = [entry for entry in entries if entry["time"] >= earliest]
    return [entry for entry in recent if not rule or str(entry["rule"]).lower() == rule.lower()]


def _print_entry(entry: dict[str, Any], rules: list[Rule], workspace: Workspace) -> None:
    rule = label_of(str(entry["rule"] or "-"), rules)
    lifted = f", lifted ({entry['lifted']})" if entry["lifted"] else ""
    print(printable(f"{_when(entry)}  {rule}  {entry['verdict']}{lifted}  in {workspace.show(str(entry.get('cwd')))}"))
    for line in filter(None, [f"{entry.get('tool')}: {entry['command'] or entry['path']}", entry.get("message")]):
        print("    " + printable(str(line)))


def _when(entry: dict[str, Any]) -> str:
    try:
        return times.second(times.from_stamp(entry["time"]))
    except (ValueError, OverflowError):  # a damaged line is still worth showing
        return str(entry["time"])
