"""Effects and facts to findings. A module here is imported only when an effect of a kind that it looks at appears.

A module lists its `RULES`, and the `KINDS` of effect that they look at. After a change, run `python3 -m harness.rules`.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from harness.rules.model import Rule

# Generated from each module's KINDS. Findings come in this order, which the generator keeps.
MODULES = {
    "process": " write delete move-branch ",
    "files": " write delete disk publish move-branch stage stash discard push ",
    "deletes": " delete remote-delete ",
    "discards": " discard ",
    "pushes": " push ",
    "secrets": " read write delete stage ",
    "settings": " write delete settings kit ",
    "services": " write delete skip-hooks hosted deploy database container run-download ",
    "machine": " write delete privilege expose halt trust backup logs service accounts schedule ",
    "stakes": " write delete discard move-branch ",
    "trouble": " unreadable ",
}


def rules_for(kinds: Iterable[str] | None = None) -> list[Rule]:
    """The rules that look at any of these kinds; with none given, all of them."""
    rules: list[Rule] = []
    for name, wanted in MODULES.items():
        if kinds is None or any(f" {kind} " in wanted for kind in kinds):
            __import__(f"{__name__}.{name}")
            rules += sys.modules[f"{__name__}.{name}"].RULES
    return rules
