"""Every rule carries its own examples."""

import pytest

from harness.rules import rules_for


def examples(kind):
    for rule in rules_for():
        for index, example in enumerate(getattr(rule, kind)):
            at, command, *setup = ("feature", example) if isinstance(example, str) else example
            yield pytest.param(rule, at, command, setup, id=f"{rule.id}-{index}")


def outcome(box, at, command, setup):
    script, agent, *_ = [*setup, "", ""]
    if script:
        box.run(script, at)
    return box.bash(command, at, agent_type=agent)


@pytest.mark.parametrize(("rule", "at", "command", "setup"), list(examples("stops")))
def test_stops(fresh, rule, at, command, setup):
    found = outcome(fresh, at, command, setup)
    assert f"[{rule.id}]" in found.message
    assert not found.warning


@pytest.mark.parametrize(("rule", "at", "command", "setup"), list(examples("passes")))
def test_passes(fresh, rule, at, command, setup):
    found = outcome(fresh, at, command, setup)
    assert (found.verdict, found.message, found.warning) == ("pass", "", "")


def test_every_rule_has_both_kinds_of_example():
    assert [rule.id for rule in rules_for() if not (rule.stops and rule.passes)] == []
