"""Which sessions are open. Claude Code keeps `sessions/<process id>.json` for each, and a killed one leaves its own."""

from __future__ import annotations

import json
from contextlib import suppress

from harness.base import disk
from harness.base.spawn import is_running
from harness.clients.model import OTHER_SHAPE


def running_sessions(folder: str) -> set[str]:
    found = set()
    for name in disk.entries(f"{folder}/sessions"):
        process, _, ending = name.partition(".")
        if ending == "json" and process.isdecimal() and is_running(int(process)):
            with suppress(*OTHER_SHAPE):
                found.add(str(json.loads(disk.read_text(f"{folder}/sessions/{name}"))["sessionId"]))
    return found
