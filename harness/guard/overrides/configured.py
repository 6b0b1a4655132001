"""The `[rules]` table of a config file: which keys it has, and what it says of a rule."""

from __future__ import annotations

from harness.guard.rules import rules_for
from harness.guard.rules.model import ASK, DENY, PASS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.config import Config
    from harness.config.schema import Key
    from harness.guard.rules.model import Rule

PREFIX = "rules."
strictness = (PASS, ASK, DENY).index


def rule_keys() -> dict[str, Key]:
    """A key for each built-in rule, by its id. Its name does as well, and its usual verdict is the default."""
    from harness.config.schema import RULE_VERDICT, Key

    return {
        PREFIX + rule.id: Key(
            rule.verdict, rule.subject, RULE_VERDICT.who, RULE_VERDICT.choices, alias=PREFIX + rule.name
        )
        for rule in rules_for()
    }


def verdict_of(rule: Rule, config: Config) -> str:
    """The verdict that the config gives a rule; its usual one if the config does not name it."""
    return str(config.values.get(PREFIX + rule.id, rule.verdict))


def is_set_to_pass(rule_id: str, config: Config) -> bool:
    """Whether the config itself says that the rule passes."""
    return config.values.get(PREFIX + rule_id) == PASS


def hooks_are_off(config: Config) -> bool:
    """Whether the config keeps calls from being judged at all."""
    return config.is_off("hooks.enable", "hooks.pre_tool_use")


def lowered(config: Config) -> dict[str, str]:
    """The settings that make a rule less strict than usual, by dotted key."""
    keys = {PREFIX + rule.id for rule in rules_for() if strictness(verdict_of(rule, config)) < strictness(rule.verdict)}
    return {key: value for key, value in config.values.items() if key in keys}
