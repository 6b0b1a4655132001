"""Effects and facts to findings. A module here is imported only when an effect of a kind that it looks at appears.

A module lists its `RULES`, and the `KINDS` of effect that they look at.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from harness.guard.rules.model import Rule


def rules_for(kinds: Iterable[str] | None = None) -> list[Rule]:
    """The rules that look at any of these kinds; with none given, all of them."""
    from harness.guard.rules.index import INDEX

    rules: list[Rule] = []
    for name, wanted in INDEX.items():
        if kinds is None or any(f" {kind} " in wanted for kind in kinds):
            __import__(f"{__name__}.{name}")
            rules += sys.modules[f"{__name__}.{name}"].RULES
    return rules


def find_rule(word: str, rules: list[Rule]) -> Rule | None:
    """The one of `rules` that has `word` as its id or its name, in any letter case.

    An id wins over a name, so that a user's own rule keeps its id when a built-in one is given that name.
    """
    found = [rule for rule in rules if rule.id == word]
    found += [rule for rule in rules if rule.id.lower() == word.lower()]
    found += [rule for rule in rules if rule.name == word.lower()]
    return found[0] if found else None
