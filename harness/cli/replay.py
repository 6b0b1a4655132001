from __future__ import annotations

import argparse
from typing import Any, Iterator

from harness.base.store import Store
from harness.cli.common import add_json, add_since, print_json, printable, root_at, utc, workspace_at
from harness.cli.progress import Progress
from harness.clients import default_client
from harness.clients.transcript_files import transcripts_at
from harness.retro.past import Calls
from harness.retro.replay import replay

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", nargs="?", default=".", help="a project, or a folder of transcripts (default: here)")
    add_since(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    Store.read_only = True  # for the rest of this process
    workspace = workspace_at(args.dir)
    root = root_at(workspace)
    with Progress("Replaying") as progress:
        report = replay(Calls(transcripts_at(workspace, root), args.since, progress), workspace)
    for example in (example for row in report["rules"] for example in row["examples"]):
        example["time"] = utc(example["time"])
    if args.json:
        print_json(report)
    elif not report["calls"]:
        client = default_client().title
        hint = "Try an earlier --since." if args.since else f"Name a project in which you have used {client}."
        print(printable(f"No tool calls were found for {workspace.show(root)}. {hint}"))
    else:
        print(*map(printable, _lines(report)), sep="\n")
    return 0


def _lines(report: dict[str, Any]) -> Iterator[str]:
    passed = report["pass"] + report["unguarded"]
    yield f"{report['calls']} past calls: {passed} pass, {report['ask']} ask, {report['deny']} deny. Nothing was run."
    for row in report["rules"]:
        yield ""
        on_disk = f" ({row['depends_on_disk']} depend on the disk as it is now)" if row["depends_on_disk"] else ""
        yield f"{row['rule']}: {row['count']} {row['verdict']}{on_disk}"
        for example in row["examples"]:
            yield f"  {(example['time'] or '')[:10]} [{example['branch'] or 'no branch'}] {example['call']}"
            yield f"    {example['message']}"
    yield ""
    yield "Branches are as recorded. Files, plans and scripts are today's: a delete that passes now may not have then."
    if report["folder_gone"]:
        yield f"{report['folder_gone']} calls were made in folders that are gone, so their plans cannot be seen."
    for fault, count in report["faults"].items():
        yield f"The guard failed on {count}: {fault}"
    if report["skipped"]:
        yield "Skipped records: " + ", ".join(f"{count} {kind}" for kind, count in report["skipped"].items())
