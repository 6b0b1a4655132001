from __future__ import annotations

import argparse
from dataclasses import dataclass

from harness.cli.common import add_json, print_json, print_table, root_at, until, utc, warn, workspace_at
from harness.config import Config
from harness.guard.overrides import grants
from harness.guard.overrides.apply import CONFIG, GRANT, HOOKS_OFF
from harness.guard.overrides.configured import hooks_are_off, verdict_of
from harness.guard.overrides.names import label_of
from harness.guard.rules.model import PASS, Rule
from harness.guard.verdict import rules_at

EFFECTS = ()
DEFAULT = "default"


@dataclass(frozen=True)
class RuleState:
    """A rule's verdict here, and its `source`. `until` is when its grant ends; 0 with none, or one that does not."""

    rule: Rule
    verdict: str
    source: str
    until: int


def configure(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    config = workspace.config(root_at(workspace))
    given = grants.in_force(workspace, config.root)
    states = [_state(rule, config, given) for rule in rules_at(config)]
    if args.json:
        print_json([_record(state) for state in states])
    else:
        print_table([_row(state) for state in states])
        if any(state.source in (GRANT, CONFIG) for state in states):
            print("\nNo grant or setting lifts the catastrophic deletes of R05, or the kit's own protection.")
    for problem in config.problems:
        warn(problem)
    for note in config.ignored:
        warn(f"ignored: {note}")
    return 0


def _state(rule: Rule, config: Config, given: list[grants.Grant]) -> RuleState:
    ends = [grant.until for grant in given if grant.covers(rule.id)]
    last_end = 0 if 0 in ends else max(ends, default=0)
    if hooks_are_off(config):
        return RuleState(rule, PASS, HOOKS_OFF, last_end)
    if ends:
        return RuleState(rule, PASS, GRANT, last_end)
    verdict = verdict_of(rule, config)
    return RuleState(rule, verdict, DEFAULT if verdict == rule.verdict else CONFIG, 0)


def _record(state: RuleState) -> dict[str, str | None]:
    return {
        "id": state.rule.id,
        "name": state.rule.name,
        "verdict": state.verdict,
        "default": state.rule.verdict,
        "source": state.source,
        "until": utc(state.until),
        "subject": state.rule.subject,
    }


def _row(state: RuleState) -> tuple[str, str, str]:
    note = f"lifted {until(state.until)}" if state.source == GRANT else state.source
    verdict = state.verdict if state.source == DEFAULT else f"{state.verdict} ({note})"
    return label_of(state.rule.id, [state.rule]), verdict, state.rule.subject
