from __future__ import annotations

import argparse
from typing import Any, Iterator

from harness.base import times
from harness.base.store import Store
from harness.cli.common import add_json, print_json, printable, root_at, utc, workspace_at
from harness.cli.moments import add_since
from harness.cli.progress import Progress
from harness.clients import default_client
from harness.clients.transcript_files import transcripts_at
from harness.retro.past import Calls
from harness.retro.replay import replay
from harness.text.counts import counted

EFFECTS = ()
EXAMPLES = 3


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", nargs="?", default=".", help="a project, or a folder of transcripts (default: here)")
    add_since(parser)
    parser.add_argument("--all", action="store_true", help="list every stop, not three for each rule")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    Store.read_only = True  # for the rest of this process
    workspace = workspace_at(args.dir)
    root = root_at(workspace)
    with Progress("Replaying") as progress:
        calls = Calls(workspace, transcripts_at(workspace, root), progress)
        report = replay(calls, workspace, args.since, None if args.all else EXAMPLES)
    if args.json:
        for example in (example for row in report["rules"] for example in row["examples"]):
            example["time"] = utc(example["time"])
        print_json(report)
    elif not report["calls"]:
        client = default_client().title
        hint = "Try an earlier --since." if args.since else f"Name a project in which you have used {client}."
        print(printable(f"No tool calls were found for {workspace.show(root)}. {hint}"))
    else:
        print(*map(printable, _lines(report, workspace.cli)), sep="\n")
    return 0


def _lines(report: dict[str, Any], cli: str) -> Iterator[str]:
    yield f"{_share(report['interrupted'], report['sessions'])} would have been interrupted. Nothing was run."
    yield from _table([row for row in report["rules"] if row["stops"]])
    yield from _outlook(report, cli)
    for row in report["rules"]:
        yield from _examples(row, f"{row['stops']} {row['verdict']}", on_disk=False)
    if any(row["depends_on_disk"] for row in report["rules"]):
        yield ""
        yield "Not known, and not in the totals. These hang on files, plans or branches as they were at the time:"
    for row in report["rules"]:
        yield from _examples(row, f"up to {row['depends_on_disk']} {row['verdict']}", on_disk=True)
    yield ""
    yield from _footer(report, cli)


def _share(some: int, sessions: int) -> str:
    return f"{some} of {counted(sessions, 'session')} ({some / sessions:.0%})"


def _label(row: dict[str, Any]) -> str:
    return " ".join(dict.fromkeys((row["rule"], row["name"])))


def _table(rows: list[dict[str, Any]]) -> Iterator[str]:
    if not rows:
        return
    width = max(len(_label(row)) for row in rows)
    yield ""
    yield f"  {'Rule':{width}}  Verdict  Sessions  Stops  Repeats"
    for row in rows:
        yield f"  {_label(row):{width}}  {row['verdict']:7}  {row['sessions']:8}  {row['stops']:5}  {row['repeats']:7}"


def _outlook(report: dict[str, Any], cli: str) -> Iterator[str]:
    trunk = report["trunk"]
    if trunk["sessions"]:
        left = _share(trunk["interrupted"], report["sessions"])
        straight = counted(trunk["sessions"], "session")
        yield ""
        yield f"{straight} worked straight on a protected branch. If that is how you work here,"
        yield f"`{cli} allow trunk` would leave {left}, with {trunk['ask']} ask and {trunk['deny']} deny."
    if report["perhaps_interrupted"]:
        unsure = counted(report["perhaps_interrupted"], "session")
        yield ""
        yield f"For another {unsure} it is not known: see the last list below."


def _examples(row: dict[str, Any], count: str, on_disk: bool) -> Iterator[str]:
    examples = [example for example in row["examples"] if example["depends_on_disk"] == on_disk]
    if row["depends_on_disk" if on_disk else "stops"]:
        yield ""
        yield f"{_label(row)}: {count}"
    for example in examples:
        day = times.day(example["time"]) if example["time"] > 0 else ""
        where = f"{day} {example['session'][:8]} [{example['branch'] or 'branch not known'}]"
        yield f"  {where} {example['call']}"
        yield f"    {'Stopped at the time: ' if example['recorded'] else ''}{example['message']}"


def _footer(report: dict[str, Any], cli: str) -> Iterator[str]:
    counts = f"{report['pass'] + report['unguarded']} pass, {report['ask']} ask, {report['deny']} deny"
    left_out = f"{report['repeats']} repeat an earlier stop, {report['depends_on_disk']} are not known"
    yield f"{report['calls']} past calls: {counts}; {left_out}."
    if report["rules"]:
        yield f"`{cli} allow RULE` lifts a rule in this project, and --all lists every stop."
    if report["folder_gone"]:
        yield f"{report['folder_gone']} calls were made in folders that are gone, with their plans and scripts."
    for fault, count in report["faults"].items():
        yield f"The guard failed on {count}: {fault}"
    if report["skipped"]:
        yield "Skipped records: " + ", ".join(f"{count} {kind}" for kind, count in report["skipped"].items())
