"""`harness doctor`. This module is also loaded at session start, to note that the client has called."""

from __future__ import annotations

import time

from harness.base.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

LAST_SESSION = "last-session"  # in the cache: seconds since the epoch


def stamp(event: Event) -> None:
    if event.text("session_id") and event.text("transcript_path"):
        Store(event.workspace.home).cache(LAST_SESSION, b"%d\n" % time.time())
