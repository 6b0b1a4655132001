"""The compaction that `refresh` asks for, in its detached process."""

from __future__ import annotations

import os

from harness.base import disk
from harness.clients import Event
from harness.memory import place_of
from harness.memory.compact import compact
from harness.memory.refresh import ASKED, DONE, FAILED


def run(event: Event) -> None:
    root, folder = place_of(event)
    if not root:
        return
    outcome = FAILED
    try:
        compact(event.workspace, root)
        outcome = DONE
    finally:
        if disk.read_text(folder + ASKED) == event.requested("request"):  # or a later request is still being served
            os.rename(folder + ASKED, folder + outcome)
