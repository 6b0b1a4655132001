"""The hooks that follow a session's life. This module has the gates that every call passes, so it imports little."""

from __future__ import annotations

import posix

from harness.base import disk
from harness.base.store import Store, digest
from harness.clients.toolcall import SHELL_TOOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

# A command with none of these neither pushes nor opens a pull request, and is not parsed.
CI_HINTS = ("push", "gh ", "tea ")


def watch_ci(event: Event) -> None:
    """After a command that may have pushed or opened a pull request, start to follow CI."""
    call = event.call
    if call.tool == SHELL_TOOL and any(hint in call.command for hint in CI_HINTS):
        from harness.hooks.lifecycle.ci_start import after_command

        after_command(event, call.command)


def tell_ci(event: Event) -> None:
    """Tell the main agent of failed CI runs. Of parallel calls, the one that removes a note tells it."""
    folder = ci_notes(event)
    for name in () if event.caller.agent_id else disk.entries(folder):
        if name.endswith(".txt"):
            note = disk.read_text(f"{folder}/{name}")
            try:
                posix.unlink(f"{folder}/{name}")
            except OSError:
                continue
            event.tell(note)


def ci_notes(event: Event) -> str:
    return Store(event.workspace.home).path("cache/ci/" + digest(event.caller.session))
