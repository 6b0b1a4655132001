"""The hooks that follow a session's life. This module has the gates that every call passes, so it imports little."""

from __future__ import annotations

import posix

from harness.base import disk
from harness.base.store import Store, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

# A command with none of these neither pushes nor opens a pull request, and is not parsed.
CI_HINTS = ("push", "gh ", "tea ")


def watch_ci(event: Event) -> None:
    given = event.payload.get("tool_input")
    command = given.get("command") if isinstance(given, dict) and event.text("tool_name") == "Bash" else None
    if isinstance(command, str) and any(hint in command for hint in CI_HINTS):
        from harness.hooks.lifecycle import ci

        ci.after_command(event, command)


def tell_ci(event: Event) -> None:
    """Of parallel calls, the one that removes a note tells it. A subagent leaves it for the main agent."""
    folder = ci_notes(event)
    for name in () if event.text("agent_id") else disk.entries(folder):
        if name.endswith(".txt"):
            note = disk.read_text(f"{folder}/{name}")
            try:
                posix.unlink(f"{folder}/{name}")
            except OSError:
                continue
            event.tell(note)


def ci_notes(event: Event) -> str:
    return Store(event.workspace.home).path("cache/ci/" + digest(event.text("session_id")))
