"""Every rule carries its own examples."""

from typing import get_args

import pytest

from harness.clients.toolcall import Shell
from harness.guard import verdict
from harness.guard.rules import find_rule, rules_for
from harness.guard.rules.__main__ import PAGE, page
from harness.guard.rules.index import INDEX
from harness.guard.rules.model import JudgedCall, Rule
from harness.workspace import Workspace
from support import KIT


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
def test_stops(worked_in, rule, at, command, setup):
    found = outcome(worked_in, at, command, setup)
    assert f"[{rule.id}]" in found.message
    assert not found.warning


@pytest.mark.parametrize(("rule", "at", "command", "setup"), list(examples("passes")))
def test_passes(worked_in, rule, at, command, setup):
    found = outcome(worked_in, at, command, setup)
    assert (found.verdict, found.message, found.warning) == ("pass", "", "")


@pytest.mark.parametrize(("rule", "at", "command", "setup"), list(examples("stops")))
def test_the_index_wakes_every_rule_that_has_something_to_say(worked_in, monkeypatch, rule, at, command, setup):
    """By each finding's own effect: a neighbour of another kind could hide a kind that KINDS lacks."""
    missed = []

    def apply_all(verdict, effects, workspace, only):
        for candidate in rules_for():
            kinds = {finding.effect.kind for finding in candidate.check(JudgedCall(effects, workspace, verdict.caller))}
            missed.append([(candidate.id, kind) for kind in kinds if candidate not in rules_for([kind])])

    monkeypatch.setattr(verdict, "_apply_rules", apply_all)
    assert not outcome(worked_in, at, command, setup).warning
    assert missed
    assert not any(missed)


def test_the_index_names_only_kinds_that_exist():
    """KINDS is a plain string, in which mypy cannot see a misspelt word."""
    types = {}
    exec((KIT / "harness/guard/effects/model.py").read_text().replace("CHECKING = False", "CHECKING = True"), types)
    assert set(" ".join(INDEX.values()).split()) <= set(literals(types["Kind"]))


def literals(annotation):
    """The words of a Literal. Python 3.8 leaves one inside another nested."""
    for word in get_args(annotation):
        yield from [word] if isinstance(word, str) else literals(word)


def test_the_manuals_table_is_current():
    assert PAGE.read_text("utf-8") == page(), "run: python3 -m harness.guard.rules"


def test_no_two_rules_share_an_id():
    assert len({rule.id for rule in rules_for()}) == len(rules_for())


def test_a_rule_is_found_by_its_id_or_its_own_readable_name():
    rules = rules_for()
    for rule in rules:
        assert rule.name.replace("-", "").isalpha()
        assert [find_rule(word, rules) for word in (rule.id.swapcase(), rule.name, rule.name.upper())] == [rule] * 3
    assert find_rule("force", rules) is None


def test_a_users_own_id_wins_over_a_name():
    own = Rule("Force-Push", "", "ask", lambda call: [], "")
    assert find_rule("force-push", [*rules_for(), own]) is own


@pytest.mark.parametrize(("only", "found"), [("FORCE-push", ["R06"]), ("r12", ["R12"]), ("guard-main", []), ("x", [])])
def test_judging_by_one_rule(box, only, found):
    judged = verdict.judge(Shell("Bash", "git push -f origin main"), Workspace(str(box.path("feature")), box.env), only)
    assert [finding.rule.id for finding in judged.findings] == found


def test_a_message_shows_the_name_beside_the_id(box):
    assert box.bash("git push -f").message.startswith("BLOCKED [R06] force-push: ")


def test_every_rule_has_both_kinds_of_example():
    assert [rule.id for rule in rules_for() if not (rule.stops and rule.passes)] == []
