"""The guard: a tool call becomes effects, rules turn those into findings, and `verdict.judge` decides."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.config.schema import Key
    from harness.workspace import Workspace


def with_rules(workspace: Workspace) -> Workspace:
    """Let a new workspace check the rule ids in config files, and return it.

    One unknown id keeps a whole file from loosening anything, so every setting hangs on this, not only `[rules]`.
    """
    workspace.rule_keys = rule_keys
    return workspace


def rule_keys() -> dict[str, Key]:
    from harness.guard.overrides import configured

    return configured.rule_keys()
