"""Which module looks at which effects. Finding out loads them all, so an installed kit has the answer in its bundle."""

from __future__ import annotations

from harness.base import bundle
from harness.guard import rules

# A message shows its first few findings, so the plainest causes lead. Other modules follow by name.
LEADING = ("process", "locations", "deletes", "discards", "pushes", "secrets", "settings", "services", "machine")


def survey() -> dict[str, str]:
    modules = {name: module for name, module in bundle.load_all(rules).items() if hasattr(module, "RULES")}
    return {name: f" {modules[name].KINDS} " for name in [*LEADING, *modules]}


INDEX = bundle.stored_index(__name__) or survey()
