"""The hooks in a client's settings: those that are there, and those that an install wants there."""

from __future__ import annotations

from pathlib import Path

from harness.base.atomic import is_masked, read_as_saved
from harness.clients import settings
from harness.clients.settings import Json

# Not PermissionRequest: in Codex it asks to leave the sandbox, and that stays the user's decision.
CODEX_EVENTS = (
    "PreToolUse PostToolUse UserPromptSubmit SessionStart SessionEnd SubagentStart SubagentStop PreCompact Stop"
).split()
CODEX_SESSION_END_SECONDS = 3  # it warns of more, at every start


def read_settings(path: Path) -> Json:
    return {} if is_masked(path) else settings.parse(read_as_saved(path), path)


def hooks_of(current: Json, event: str) -> list[tuple[str, Json]]:
    """Each with its matcher."""
    groups = current.get("hooks", {}).get(event, [])
    return [(group.get("matcher") or "*", hook) for group in groups for hook in group.get("hooks", [])]


def our_hooks(current: Json, event: str) -> list[tuple[str, Json]]:
    return [(matcher, hook) for matcher, hook in hooks_of(current, event) if settings.is_ours(hook)]


def wanted_hooks(kit: Path, bash: str, launcher: Path, for_codex: bool) -> Json:
    hooks = settings.kit_hooks(kit, bash, launcher)
    if not for_codex:
        return hooks
    for _, hook in hooks_of({"hooks": hooks}, "SessionEnd"):
        hook["timeout"] = CODEX_SESSION_END_SECONDS
    for group in hooks.get("PreToolUse", []) + hooks.get("PostToolUse", []):
        group.pop("matcher", None)  # Codex has no lookahead, and skips in silence a hook whose matcher has one
    return {event: groups for event, groups in hooks.items() if event in CODEX_EVENTS}
