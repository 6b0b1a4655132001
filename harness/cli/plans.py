"""`harness plans`: list, update, check and draw a plan's tasks."""

from __future__ import annotations

import argparse
import os

from harness import UserError
from harness.base.command_effects import SetsTaskState
from harness.cli.common import add_json, print_answer, print_table, printable, root_at, warn, workspace_at
from harness.plans.active import active_plan
from harness.plans.branch import plans_file
from harness.plans.check import problems
from harness.plans.graph import mermaid
from harness.plans.model import Plan, Task
from harness.plans.parser import read_plan
from harness.workflow.states import update_all
from harness.workspace import Workspace

FIELDS = ("id", "title", "state", "line", "phase", "depends", "definition_of_done", "tags", "files")

EFFECTS = (SetsTaskState("{state}", "{file}", when="set"),)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_list, file="", json=False)
    actions = parser.add_subparsers(metavar="ACTION")
    for name, action, summary in (
        ("list", _list, "list the tasks"),
        ("next", _next, "show the task to work on"),
        ("set", _set, "change a task's state"),
        ("check-deps", _check, "check the dependencies; exit 1 on a problem"),
        ("graph", _graph, "print the dependencies as Mermaid"),
    ):
        command = actions.add_parser(name, help=summary)
        if action is _set:
            command.add_argument("task", help="an id, a range such as 3-5, or a list such as 1,4")
            command.add_argument("state", help="todo, wip, done, blocked, dropped, requested or accepted")
        command.add_argument("file", nargs="?", default="", help="the plan (default: Plans.md, or the branch's plan)")
        add_json(command)
        command.set_defaults(action=action)


def chosen_plan(workspace: Workspace, file: str) -> Plan:
    """The plan in `file`, or else the active one. Says which statuses were not understood."""
    root = root_at(workspace)
    workspace.config(root).check_enabled("plan")
    plan = read_plan(os.path.abspath(os.path.expanduser(file))) if file else active_plan(workspace, root)
    if not plan and not plans_file(root):
        raise UserError(f"There is no plan in {workspace.show(root)}. Write a Plans.md, or name a plan file.")
    plan = plan or read_plan(plans_file(root))
    for line, doubt in plan.doubts:
        warn(f"{workspace.show(plan.path)}:{line}: {doubt}. Use a marker such as cc:todo, cc:wip or cc:done.")
    return plan


def run(args: argparse.Namespace) -> int:
    return args.action(args, chosen_plan(workspace_at(), args.file)) or 0


def _record(task: Task) -> dict[str, object]:
    return {field: getattr(task, field) for field in FIELDS}


def _list(args: argparse.Namespace, plan: Plan) -> None:
    if args.json or not plan.tasks:
        plan.check_listable()
        print_answer(args, [_record(task) for task in plan.tasks], "The plan lists no tasks.")
    else:
        rows = [(task.id, task.state, task.depends_text.strip() or "-", task.title) for task in plan.tasks]
        print_table([("TASK", "STATE", "DEPENDS", "TITLE"), *rows])


def _next(args: argparse.Namespace, plan: Plan) -> None:
    if task := plan.next_task():
        print_answer(args, _record(task), printable(f"{task.label()} ({task.state})"))
    else:
        print_answer(
            args, None, "Every open task is blocked or waits for another." if plan.open_tasks() else "No open task."
        )


def _set(args: argparse.Namespace, plan: Plan) -> None:
    workspace = workspace_at()
    ids = [task.id for task in plan.select(args.task)]
    tasks = update_all(workspace, root_at(workspace), plan, ids, args.state)
    records = [_record(task) for task in tasks]
    lines = [printable(f"{task.label()} is now {task.state}.") for task in tasks]
    print_answer(args, records[0] if len(records) == 1 else records, "\n".join(lines) or "No open task.")


def _check(args: argparse.Namespace, plan: Plan) -> int:
    found, name = problems(plan), os.path.relpath(plan.path)
    lines = "\n".join(printable(f"{name}:{problem.line}: {problem.message}") for problem in found)
    print_answer(
        args, [vars(problem) for problem in found], lines or f"No dependency problems. Tasks: {len(plan.tasks)}."
    )
    return int(bool(found))


def _graph(args: argparse.Namespace, plan: Plan) -> None:
    text = mermaid(plan)
    print_answer(args, {"mermaid": text, "depends": {task.id: task.depends for task in plan.tasks}}, text)
