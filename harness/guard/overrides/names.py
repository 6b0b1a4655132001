"""Between the ids that grants and the stop log hold, and the names that people type and read."""

from __future__ import annotations

from harness.guard.rules import find_rule
from harness.guard.rules.model import Rule


def id_of(word: str, rules: list[Rule]) -> str:
    """The id of the rule with this id or name. Any other word stays, as it may be another repository's own rule."""
    rule = find_rule(word, rules)
    return rule.id if rule else word


def label_of(rule_id: str, rules: list[Rule]) -> str:
    """The id with the rule's name beside it, as in `R06 force-push`; the id alone if there is no other name."""
    name = next((rule.name for rule in rules if rule.id == rule_id), rule_id)
    return rule_id if name == rule_id else f"{rule_id} {name}"
