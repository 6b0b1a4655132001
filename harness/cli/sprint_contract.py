"""`harness sprint-contract`: write what a task must meet."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from harness import UserError
from harness.base import disk
from harness.base.atomic import write_atomic
from harness.base.command_effects import IF_PRESENT, Unjudged, Writes
from harness.base.patterns import escape
from harness.cli.common import add_json, printable, root_at, workspace_at
from harness.cli.plans import chosen_plan
from harness.workflow.contract import contract_for
from harness.workspace.exclude import exclude

EFFECTS = (
    Writes("{--out}", when="--out"),
    Writes("sprint-contract.json", "edit", only=IF_PRESENT, unless="--out"),
    Unjudged("sprint-contract.json", "a new one is kept out of git", unless="--out"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", help="its id (default: the next task)")
    parser.add_argument("file", nargs="?", default="", help="the plan (default: Plans.md, or the branch's plan)")
    parser.add_argument("--out", help="where to write it (default: sprint-contract.json here, kept out of git)")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    root, plan = root_at(workspace), chosen_plan(workspace, args.file)
    task = plan.task(args.task) if args.task else plan.next_task()
    if not task:
        raise UserError("No task is ready. Name one: harness sprint-contract <task>")
    out = _target(args.out, plan.path)
    text = json.dumps(contract_for(workspace, root, plan, task), indent=2)
    if not args.out and (repository := workspace.repository(root)):
        exclude(repository, escape(disk.relative(workspace.real(str(out)), root)))
    write_atomic(out, text.encode() + b"\n")
    print(text if args.json else printable(f"Wrote {workspace.show(str(out))} for {task.label()}."))
    return 0


def _target(named: str | None, plan_path: str) -> Path:
    out = Path(named or "sprint-contract.json").expanduser().absolute()
    if out.is_dir() or out.resolve() == Path(plan_path).resolve() or (out.is_symlink() and not named):
        raise UserError(f"{out} is a folder, a link or the plan itself. Name another file with --out.")
    return out
