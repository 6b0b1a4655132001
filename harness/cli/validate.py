from __future__ import annotations

import argparse
import os

from harness import UserError, disk
from harness.cli.common import add_json, print_json, printable, root_at, workspace_at
from harness.config import OWN_FILE
from harness.config.examples import check_examples
from harness.config.file import ConfigFile
from harness.config.layers import files_for

KINDS = ("skills", "agents")


def configure(parser: argparse.ArgumentParser) -> None:
    subjects = parser.add_subparsers(title="what to check", metavar="SUBJECT", dest="subject")
    config = subjects.add_parser("config", help="config files, and the examples of their custom rules")
    which = config.add_mutually_exclusive_group()
    which.add_argument("file", nargs="?", metavar="FILE", help=f"default: this work tree's {OWN_FILE}")
    which.add_argument("--all", action="store_true", help="every layer that applies here, your own file included")
    add_json(config)
    config.set_defaults(check=_config)
    for kind in KINDS:
        subject = subjects.add_parser(kind, help=f"the frontmatter of {kind}")
        subject.add_argument("paths", nargs="*", metavar="PATH", help="default: this project's and your own")
        add_json(subject)
        subject.set_defaults(check=_frontmatter)
    parser.add_argument("--json", action="store_true", dest="all_json", help="print JSON")
    parser.set_defaults(check=_everything)


def run(args: argparse.Namespace) -> int:
    args.json = args.all_json or getattr(args, "json", False)
    return int(args.check(args))


def _finish(args: argparse.Namespace, reports: list[dict[str, object]]) -> int:
    if args.json:
        print_json(reports)
    return int(any(report["errors"] for report in reports))


def _everything(args: argparse.Namespace) -> int:
    args.file, args.all, args.paths = None, True, []
    return _finish(args, _config_reports(args) + [each for kind in KINDS for each in _frontmatter_reports(args, kind)])


def _frontmatter(args: argparse.Namespace) -> int:
    return _finish(args, _frontmatter_reports(args, args.subject))


def _frontmatter_reports(args: argparse.Namespace, kind: str) -> list[dict[str, object]]:
    from harness.frontmatter.checks import check

    workspace = workspace_at()
    usual = dict.fromkeys([f"{root_at(workspace)}/.claude/{kind}", f"{workspace.client_folder}/{kind}"])
    reports = check(kind, args.paths or [folder for folder in usual if os.path.isdir(folder)])
    if args.paths and not reports:
        raise UserError(f"There are no {kind} in {', '.join(args.paths)}.")
    if not args.json:
        for report in reports:
            for level, problems in (("error", report.errors), ("warning", report.warnings)):
                for problem in problems:
                    print(printable(f"{workspace.show(report.file)}: {level}: {problem}"))
        print(f"{kind.title()}: {len(reports)} checked, {sum(bool(each.errors) for each in reports)} with errors.")
    return [{**vars(report), "valid": not report.errors} for report in reports]


def _config(args: argparse.Namespace) -> int:
    return _finish(args, _config_reports(args))


def _config_reports(args: argparse.Namespace) -> list[dict[str, object]]:
    workspace = workspace_at()
    root = root_at(workspace)
    if args.file:
        path = os.path.abspath(os.path.expanduser(args.file))
        if not os.path.exists(path):
            raise UserError(f"{args.file} does not exist.")
        files = [ConfigFile(path, workspace.show(path))]
        root = workspace.work_tree(workspace.real(disk.parent(path))) or root
    else:
        files = files_for(workspace, root)
        if not args.all:  # without the usual file, whatever does apply is more use than nothing
            files = [file for file in files if file.path == disk.join(root, OWN_FILE)] or files
    ignored = workspace.config(root).ignored
    reports: list[dict[str, object]] = []
    for file in files:
        check_examples(file, workspace_at(root))
        notes = [note for note in ignored if note.startswith((file.label + ",", file.label + ":"))]
        reports.append({"file": file.path, "valid": not file.errors, "errors": file.errors, "ignored": notes})
        lines = [*(file.errors or [f"{file.label} is valid."]), *(f"Ignored: {note}" for note in notes)]
        if not args.json:
            print(*map(printable, lines), sep="\n")
    if not args.json and not files:
        print("There is no config file here, so the defaults hold. `harness init` writes one.")
    return reports
