"""Answering a failed command with what solved the same failure before."""

from __future__ import annotations

from harness.base.store import Store
from harness.clients import MEMORY, Event
from harness.memory.markup import CLOSING, OPENING, inert

FIXES = "/fixes.json"  # the text of an entry, by the failure's signature


def offer_fix(event: Event, folder: str, signature: str) -> None:
    fix = Store(event.workspace.home).record(folder + FIXES).get(signature)
    if fix and isinstance(fix, str):
        event.tell(f"{OPENING}\nThis error was solved here before: {inert(fix)}\n{CLOSING}", MEMORY)
