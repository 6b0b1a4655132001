"""How full the context is, from a transcript's tail."""

from __future__ import annotations

from harness.base import disk
from harness.clients.model import OTHER_SHAPE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.model import Client

TAILS = (1 << 15, 1 << 20)  # the short one nearly always does


def latest_usage(client: Client, transcript: str) -> tuple[int, int]:
    """The tokens by the main agent's latest reply, and the window's size if the client writes that down.

    0 if there is no reply in the tail, or none since a compaction.
    """
    for limit in TAILS:
        tail = disk.read_tail(transcript, limit)
        end = len(tail)
        while end > 0:
            start = tail.rfind(b"\n", 0, end) + 1
            line, end = tail[start:end], start - 1
            try:
                tokens = client.tokens_in(line)
            except OTHER_SHAPE:
                continue
            if tokens is not None:
                return tokens
        if len(tail) < limit:
            break
    return 0, 0
