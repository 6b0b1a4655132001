"""A module for each hook, with its handlers as `HOOK`, and the one crash policy.

Our own trouble is logged and shown. It never blocks the user, and never silences the next handler.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.clients import Event

    Handler = Callable[[Event], None]


class Hook:
    """One hook's handlers.

    `event` is the usual name of an event that takes an answer. `switch` is a setting that turns the hook off.
    """

    def __init__(self, *handlers: Handler, event: str = "", switch: str = "") -> None:
        self.handlers = handlers
        self.event = event
        self.switch = switch


def run_safely(handler: Handler, event: Event) -> None:
    try:
        handler(event)
    except Exception as error:
        event.faults.append((f"hook {event.hook}", error))


def log_fault(event: Event, part: str, error: Exception) -> str:
    """Log a fault, and word it for the user."""
    from harness.base import crashlog

    cause = str(error) if part == "payload" else crashlog.cause_of(error)
    crashlog.record(event.workspace.home, part, cause)
    return f"harness: {part} failed ({cause}), so this call was not fully checked. See ~/.harness/logs/errors.jsonl."
