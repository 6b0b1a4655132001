from __future__ import annotations

import argparse
import os

from harness import UserError
from harness.base import disk
from harness.cli.common import add_json, print_json, printable, root_at, workspace_at
from harness.clients import default_client
from harness.config import OWN_FILE
from harness.config.file import ConfigFile
from harness.guard.custom_examples import check_examples
from harness.setup.skill_checks import check, usual_folders
from harness.workspace import Workspace
from harness.workspace.config_files import files_for, read_file

KINDS = ("skills", "agents")

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    subjects = parser.add_subparsers(title="what to check", metavar="SUBJECT", dest="subject")
    config = subjects.add_parser("config", help="config files, and the examples of their custom rules")
    which = config.add_mutually_exclusive_group()
    which.add_argument("file", nargs="?", metavar="FILE", help=f"default: this work tree's {OWN_FILE}")
    which.add_argument("--all", action="store_true", help="every layer that applies here, your own file included")
    add_json(config)
    for kind in KINDS:
        subject = subjects.add_parser(kind, help=f"the frontmatter of {kind}")
        subject.add_argument("paths", nargs="*", metavar="PATH", help="default: this project's and your own")
        add_json(subject)
    parser.add_argument("--json", action="store_true", dest="all_json", help="print JSON")
    parser.set_defaults(json=False, file=None, all=True, paths=[])  # with no subject: everything


def run(args: argparse.Namespace) -> int:
    workspace, reports, lines = workspace_at(), [], []
    for subject in [args.subject] if args.subject else ["config", *KINDS]:
        if subject == "config":
            found, said = _config(workspace, args.file, args.all)
        else:
            found, said = _frontmatter(workspace, subject, args.paths)
        reports += found
        lines += said
    if args.json or args.all_json:
        print_json(reports)
    else:
        print(*map(printable, lines), sep="\n")
    return int(any(report["errors"] for report in reports))


def _frontmatter(workspace: Workspace, kind: str, paths: list[str]) -> tuple[list[dict[str, object]], list[str]]:
    """The reports for --json, and the same as lines of text."""
    reports = check(kind, paths or usual_folders(kind, root_at(workspace), default_client().folder(workspace)))
    if paths and not reports:
        raise UserError(f"There are no {kind} in {', '.join(paths)}.")
    lines = [
        f"{workspace.show(report.file)}: {level}: {problem}"
        for report in reports
        for level, problems in (("error", report.errors), ("warning", report.warnings))
        for problem in problems
    ]
    faulty = [report for report in reports if report.errors]
    lines.append(f"{kind.title()}: {len(reports)} checked, {len(faulty)} with errors.")
    return [{**vars(report), "valid": not report.errors} for report in reports], lines


def _config(workspace: Workspace, named: str | None, every_layer: bool) -> tuple[list[dict[str, object]], list[str]]:
    files, root = _named_file(workspace, named) if named else _files_here(workspace, every_layer)
    ignored = workspace.config(root).ignored
    reports: list[dict[str, object]] = []
    lines = []
    for file in files:
        check_examples(file, workspace_at(root))
        notes = [note for note in ignored if note.startswith((file.label + ",", file.label + ":"))]
        reports.append({"file": file.path, "valid": not file.errors, "errors": file.errors, "ignored": notes})
        lines += [*(file.errors or [f"{file.label} is valid."]), *(f"Ignored: {note}" for note in notes)]
    return reports, lines or ["There is no config file here, so the defaults hold. `harness init` writes one."]


def _named_file(workspace: Workspace, named: str) -> tuple[list[ConfigFile], str]:
    """The file, and the root of the project that it is checked for."""
    path = os.path.abspath(os.path.expanduser(named))
    if not os.path.exists(path):
        raise UserError(f"{named} does not exist.")
    root = workspace.work_tree(workspace.real(disk.parent(path))) or root_at(workspace)
    return [read_file(workspace, path, workspace.show(path))], root


def _files_here(workspace: Workspace, every_layer: bool) -> tuple[list[ConfigFile], str]:
    """The config files of this project, and its root."""
    root = root_at(workspace)
    files = files_for(workspace, root)
    own = [file for file in files if file.path == disk.join(root, OWN_FILE)]
    # Without the usual file, whatever does apply is more use than nothing.
    return files if every_layer or not own else own, root
