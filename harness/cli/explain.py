from __future__ import annotations

import argparse

from harness.cli.common import add_json, print_json, workspace_at
from harness.clients import stops
from harness.clients.toolcall import SHELL_TOOL, Shell
from harness.guard.explanation import Row, effect_rows, fact_rows, undo_rows
from harness.guard.verdict import judge
from harness.text.counts import and_more

EFFECTS = ()
SHOWN = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", help="the shell command, in quotes; it is judged, never run")
    parser.add_argument("--cwd", default=".", metavar="DIR", help="judge it as if it ran there")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    verdict = judge(Shell(SHELL_TOOL, args.command), workspace_at(args.cwd))
    effects, facts, saved = effect_rows(verdict), fact_rows(verdict), undo_rows(verdict)
    rule = verdict.findings[0].rule.id if verdict.findings else None
    message = stops.word(verdict.stops())
    faults = [f"{part} failed: {error!r}" for part, error in verdict.faults]
    if args.json:
        report = {"verdict": verdict.decision, "rule": rule, "message": message, "warnings": faults}
        print_json({**report, "effects": effects, "facts": facts, "undo": saved})
        return 0
    _print_rows("Effects", effects)
    _print_rows("Facts", facts)
    if saved:
        _print_rows("Saved for undo", saved[:SHOWN])
    if len(saved) > SHOWN:
        print(and_more(len(saved) - SHOWN, "  "))
    print(f"Verdict: {verdict.decision}" + (f" ({rule})\n\n{message}" if rule else ""), *faults, sep="\n")
    return 0


def _print_rows(title: str, rows: list[Row]) -> None:
    """Print each row as its first value, and then the other fields by name."""
    print(f"{title}:" if rows else f"{title}: none")
    for row in rows:
        (_, first), *others = row.items()
        print("", first, *[f"{key}={value!r}" for key, value in others], sep="  ")
