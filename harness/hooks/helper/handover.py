"""A call that the helper gives up at its first fault, and that the cold path finishes.

The helper leaves a note of the handlers that were done and of what they had to say, so that none runs twice.
"""

from __future__ import annotations

import time

from harness.base import disk, quickjson
from harness.base.helper_state import run_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Iterable, Iterator, NoReturn

    from harness.clients import Event
    from harness.hooks.events import Handler

LAUNCHER_WAITS = 2.0  # seconds, as in hooks/harness.sh


class HelperFault(BaseException):
    """Carries the first fault out of a call, past every `except Exception`."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class FatalFaults(list):  # type: ignore[type-arg]
    """The helper's `event.faults`. Adding one ends the call, before a blind verdict is logged or acted on."""

    def append(self, fault: tuple[str, Exception]) -> NoReturn:
        raise HelperFault(fault[1])

    def extend(self, faults: Iterable[tuple[str, Exception]]) -> None:
        for fault in faults:
            self.append(fault)

    def __iadd__(self, faults: Iterable[tuple[str, Exception]]) -> FatalFaults:  # type: ignore[override,misc]
        self.extend(faults)
        return self


class Handover:
    """Lets the cold path finish a call that the helper began.

    `tag` is the launcher's name for the call. `attempt` and `resume` are each a `steps` for `dispatch.handle`.
    """

    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.progress: tuple[object, ...] = ()
        self.event: Event | None = None
        self.jobs: list[Callable[[], None]] = []  # what `event.soon` was given
        self.deadline = time.monotonic() + LAUNCHER_WAITS

    def is_awaited(self) -> bool:
        return time.monotonic() < self.deadline

    @property
    def path(self) -> str:
        return f"{run_folder()}/{disk.name(self.tag)}.handover"

    def attempt(self, event: Event, handlers: tuple[Handler, ...]) -> Iterator[Handler]:
        """Yield every handler, noting how far the call has come."""
        earlier, event.faults = event.faults, FatalFaults()
        event.faults += earlier
        event.is_awaited, event.soon = self.is_awaited, self.jobs.append
        self.event = event
        for done, handler in enumerate(handlers):
            self.progress = done, event.told[:], event.warnings[:]
            yield handler
        self.progress = len(handlers), event.told, event.warnings

    def run_jobs(self) -> None:
        """Run what was put off until after the reply. One that fails does not cost the others their turn."""
        if self.jobs:
            try:
                self.jobs.pop(0)()
            finally:
                self.run_jobs()

    def note(self) -> bytes:
        return quickjson.dumps(self.progress).encode()

    def resume(self, event: Event, handlers: tuple[Handler, ...]) -> tuple[Handler, ...]:
        """Return the handlers that are left. A verdict is always made afresh: what it records is keyed by the call."""
        note = disk.read_text(self.path)
        disk.remove(self.path)
        if not note or event.hook == "pre-tool":
            return handlers
        done, told, event.warnings = quickjson.loads(note)
        event.told = [(priority, text) for priority, text in told]
        return handlers[done:]
