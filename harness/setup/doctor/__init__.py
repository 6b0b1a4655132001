"""`harness doctor`. This module is also loaded at session start, to note that the client has called."""

from __future__ import annotations

import time

from harness.base.store import Store
from harness.clients import Event

LAST_SESSION = "last-session"  # in the cache: seconds since the epoch


def stamp(event: Event) -> None:
    if event.caller.session and event.transcript_path:
        Store(event.workspace.home).cache(LAST_SESSION, b"%d\n" % time.time())
