from __future__ import annotations

import argparse

from harness.cli.common import add_json, print_json, print_table, root_at, until, utc, warn, workspace_at
from harness.guard.overrides import grants
from harness.guard.verdict import rules_at

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    config = workspace.config(root_at(workspace))
    given = sorted(grants.in_force(workspace, config.root), key=lambda grant: grant.until or float("inf"))
    is_off = config.is_off("hooks.enable", "hooks.pre_tool_use")
    records, rows = [], []
    for rule in rules_at(config):
        grant = next((each for each in reversed(given) if each.covers(rule.id)), None)
        verdict = "pass" if grant or is_off else config.values.get("rules." + rule.id, rule.verdict)
        source = "hooks off" if is_off else "grant" if grant else "config" if verdict != rule.verdict else "default"
        record = {"id": rule.id, "verdict": verdict, "default": rule.verdict, "source": source}
        records.append({**record, "until": utc(grant.until if grant else 0), "subject": rule.subject})
        note = f"lifted {until(grant.until)}" if grant and not is_off else source
        rows.append((rule.id, verdict + f" ({note})" * (source != "default"), rule.subject))
    if args.json:
        print_json(records)
    else:
        print_table(rows)
        if not is_off and any(record["source"] != "default" for record in records):
            print("\nNo grant or setting lifts the catastrophic deletes of R05, or the kit's own protection.")
    for problem in config.problems:
        warn(problem)
    for note in config.ignored:
        warn(f"ignored: {note}")
    return 0
