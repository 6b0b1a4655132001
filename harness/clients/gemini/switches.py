"""The entries in Gemini CLI's settings that keep our hooks from running. A project's count as well as the user's."""

from __future__ import annotations

from typing import Any

GUARD_EVENT = "BeforeTool"


def switch_in(settings: dict[str, Any]) -> str:
    """The dotted key of the entry that turns a hook of ours off; empty if there is none."""
    config, hooks = settings.get("hooksConfig", {}), settings.get("hooks", {})
    # A value of another shape is not merged with the user's, but takes its place.
    if not isinstance(hooks, dict):
        return "hooks"
    if not isinstance(config, dict):
        return "hooksConfig"
    if config.get("enabled", True) is not True:
        return "hooksConfig.enabled"
    disabled = config.get("disabled")
    if any(_is_ours(str(name)) for name in (disabled if isinstance(disabled, list) else [disabled])):
        return "hooksConfig.disabled"
    return "" if isinstance(hooks.get(GUARD_EVENT, []), list) else f"hooks.{GUARD_EVENT}"


def _is_ours(hook: str) -> bool:
    """Whether it is the name or the command of one of our hooks."""
    return "harness-" in hook or "hooks/harness.sh" in hook
