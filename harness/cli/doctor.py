from __future__ import annotations

import argparse

from harness.base.store import Store
from harness.cli.common import add_json, print_findings, print_json, workspace_at
from harness.clients.checkup import FAIL, WARN
from harness.setup.doctor.checks import examine
from harness.setup.doctor.installation import Installation

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", default=".", help="the project's folder; default: this one")
    parser.add_argument("--full", action="store_true", help="also judge the corpus cases that need set-up")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    Store.read_only = True  # not even a cache
    findings = examine(Installation.at(workspace_at(args.project).cwd, args.full))
    levels = [finding.level for finding in findings]
    failures, warnings = levels.count(FAIL), levels.count(WARN)
    if args.json:
        listed = [{**finding._asdict(), "level": finding.level.lower()} for finding in findings]
        print_json({"ok": not failures, "failures": failures, "warnings": warnings, "findings": listed})
    else:
        print_findings(findings)
        print(f"\nFailures: {failures}. Warnings: {warnings}.")
    return int(failures > 0)
