"""`harness evidence collect|list|show|waive`."""

from __future__ import annotations

import argparse

from harness import UserError
from harness.base import times
from harness.base.command_effects import RunsCommand, RunsOwnTests, UserOnly
from harness.cli import common
from harness.workflow.evidence import assess, how_to_proceed, records, stored_runs, waivers
from harness.workflow.evidence.collect import collect
from harness.workspace.repository import Repository

EFFECTS = (
    RunsCommand(when="--"),
    RunsOwnTests(when="collect", unless="--"),
    UserOnly("let work be approved without passing tests", when="waive"),
)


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
    waive = actions.add_parser("waive", help="let this tree be approved without passing tests (for the user only)")
    waive.add_argument("reason", nargs="?", default="", help="why; the reviewer is shown it")
    waive.add_argument("--revoke", action="store_true", help="take the waiver back")
    waive.set_defaults(action=_waive)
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
    if record.doubt:
        common.warn(f"This run is no evidence: {record.doubt}.")
    if record.changed:
        common.warn(
            f"The tree changed during the run, so this evidence is stale: {', '.join(record.changed)}.\n"
            "Have git ignore what the command generates, and run it again."
        )
    return record.exit_code


def _list(args: argparse.Namespace, repository: Repository) -> int:
    workspace, root = repository.workspace, repository.root
    runs = stored_runs(workspace, root)[::-1]
    if args.task:
        runs = records.of_task(workspace, root, runs, args.task)
    assessment = assess(workspace, root)
    if args.json:
        common.print_json({**assessment._asdict(), "runs": [record._asdict() for record in runs]})
        return 0
    rows = list(map(_row, runs))
    if rows:
        common.print_table([("ID", "STARTED", "TASK", "EXIT", "COUNTS", "COMMAND"), *rows])
    print(common.printable(assessment.text))
    if not assessment.allows_approval:
        print(common.printable(how_to_proceed(repository)))
    return 0


def _waive(args: argparse.Namespace, repository: Repository) -> int:
    if bool(args.reason.strip()) == args.revoke:
        raise UserError("Give a reason, or --revoke: harness evidence waive 'the payment sandbox is down'")
    waivers.set_reason(repository, args.reason.strip())
    if not args.revoke:
        print(f"Waived for {repository.workspace.show(repository.root)} as it is now. Any edit ends the waiver.")
    print(common.printable(assess(repository.workspace, repository.root).text))
    return 0


def _row(record: records.Record) -> tuple[str, ...]:
    started = times.second(record.started)
    exit_code = "?" if record.doubt else str(record.exit_code)
    return record.id, started, record.task, exit_code, record.tally(), record.command[:80]


def _show(args: argparse.Namespace, repository: Repository) -> int:
    record = records.find(stored_runs(repository.workspace, repository.root), args.id)
    log = records.log_of(repository.workspace, repository.root, record)
    if args.json:
        common.print_json({**record._asdict(), "log": log})
        return 0
    facts = {
        "Run": record.summary(),
        "No evidence": record.doubt,
        "Task": record.task,
        "Started": f"{times.second(record.started)}, took {record.seconds:.1f} s",
        "Branch": f"{record.branch} {record.commit[:12]}".strip(),
        "Tree": record.tree,
        "Changed meanwhile": ", ".join(record.changed),
    }
    common.print_table([(f"{name}:", value) for name, value in facts.items() if value])
    common.show("\n" + log.rstrip("\n"))
    return 0
