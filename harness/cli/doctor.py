from __future__ import annotations

import argparse
import sys

from harness.cli.common import add_json, print_json, printable, workspace_at

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", default=".", help="the project's folder; default: this one")
    parser.add_argument("--full", action="store_true", help="also judge the corpus cases that need set-up")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    sys.dont_write_bytecode = True
    from harness.setup.doctor.checks import examine
    from harness.setup.doctor.installation import Installation
    from harness.setup.install.check import FAIL, WARN

    findings = examine(Installation.at(workspace_at(args.project).cwd, args.full))
    failures, warnings = (sum(each.level == level for each in findings) for level in (FAIL, WARN))
    if args.json:
        listed = [{**each._asdict(), "level": each.level.lower()} for each in findings]
        print_json({"ok": not failures, "failures": failures, "warnings": warnings, "findings": listed})
    else:
        for level, subject, detail, fix in findings:
            print(printable(f"{level:<5} {subject:<12} {detail}"))
            if fix:
                print(printable(f"{'':<19}Fix: {fix}"))
        print(f"\nFailures: {failures}. Warnings: {warnings}.")
    return int(failures > 0)
