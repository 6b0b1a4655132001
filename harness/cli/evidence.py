"""`harness evidence collect|list|show`."""

from __future__ import annotations

import argparse

from harness import UserError
from harness.base.command_effects import RunsCommand, RunsOwnTests
from harness.cli import common
from harness.workflow.evidence import assess, records
from harness.workflow.evidence.collect import collect
from harness.workspace.repository import Repository

EFFECTS = (RunsCommand(when="--"), RunsOwnTests(when="collect", unless="--"))


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    collecting = actions.add_parser("collect", help="run the tests or the build, and store the result")
    collecting.add_argument("--task", default="", metavar="ID", help="the task that the run is for")
    collecting.add_argument(
        "command", nargs=argparse.REMAINDER, metavar="-- COMMAND", help="default: the project's own"
    )
    listing = actions.add_parser("list", help="list the runs, and say whether they hold for this tree")
    listing.add_argument("--task", default="", metavar="ID", help="only this task's runs")
    show = actions.add_parser("show", help="show a run and its log")
    show.add_argument("id", nargs="?", default="", help="default: the latest")
    collecting.set_defaults(action=_collect)
    listing.set_defaults(action=_list)
    show.set_defaults(action=_show)
    common.add_json(listing)
    common.add_json(show)


def run(args: argparse.Namespace) -> int:
    status: int = args.action(args, common.repository_at(common.workspace_at()))
    return status


def _collect(args: argparse.Namespace, repository: Repository) -> int:
    if args.command[:1] not in ([], ["--"]):  # the guard looks for the command after `--`
        raise UserError("Put -- before the command: harness evidence collect [--task ID] -- COMMAND")
    record, log = collect(repository, args.command[1:], args.task)
    try:
        records.save(repository.workspace, record, log)
    except (UserError, OSError) as error:
        common.warn(f"The run could not be stored: {error}")
        return record.exit_code or 1
    common.warn(f"{record.summary()}.")
    if record.changed:
        common.warn(
            f"The tree changed during the run, so this evidence is stale: {', '.join(record.changed)}.\n"
            "Have git ignore what the command generates, and run it again."
        )
    return record.exit_code


def _list(args: argparse.Namespace, repository: Repository) -> int:
    workspace, root = repository.workspace, repository.root
    runs = records.load(workspace, root)[::-1]
    if args.task:
        runs = records.of_task(workspace, root, runs, args.task)
    assessment = assess(workspace, root, args.task)
    if args.json:
        common.print_json({**assessment._asdict(), "runs": [record._asdict() for record in runs]})
        return 0
    rows = list(map(_row, runs))
    if rows:
        common.print_table([("ID", "STARTED", "TASK", "EXIT", "COUNTS", "COMMAND"), *rows])
    print(common.printable(assessment.text))
    return 0


def _row(record: records.Record) -> tuple[str, ...]:
    started = common.utc(record.started) or ""
    return record.id, started, record.task, str(record.exit_code), record.tally(), record.command[:80]


def _show(args: argparse.Namespace, repository: Repository) -> int:
    record = records.find(records.load(repository.workspace, repository.root), args.id)
    log = records.log_of(repository.workspace, repository.root, record)
    if args.json:
        common.print_json({**record._asdict(), "log": log})
        return 0
    facts = {
        "Run": record.summary(),
        "Task": record.task,
        "Started": f"{common.utc(record.started)}, took {record.seconds:.1f} s",
        "Branch": f"{record.branch} {record.commit[:12]}".strip(),
        "Tree": record.tree,
        "Changed meanwhile": ", ".join(record.changed),
    }
    common.print_table([(f"{name}:", value) for name, value in facts.items() if value])
    print("\n" + common.printable(log.rstrip("\n"), keep="\n\t"))
    return 0
