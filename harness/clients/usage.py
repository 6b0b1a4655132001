"""How full the context is, from a transcript's tail. On the per-call diet."""

from __future__ import annotations

from harness.base import disk, quickjson

TAILS = (1 << 15, 1 << 20)  # the short one nearly always does
COUNTED = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
MARKS = (b'"usage"', b'"compact_boundary"', b'"token_count"', b'"compacted"')


def usage(transcript: str) -> tuple[int, int]:
    """The tokens by the main agent's latest reply, and the window's size, which only Codex writes down.

    0 if there is no reply in the tail, or none since a compaction.
    """
    for limit in TAILS:
        tail = disk.read_tail(transcript, limit)
        end = len(tail)
        while end > 0:
            start = tail.rfind(b"\n", 0, end) + 1
            line, end = tail[start:end], start - 1
            tokens = _tokens_in(line) if any(mark in line for mark in MARKS) else None
            if tokens is not None:
                return tokens
        if len(tail) < limit:
            break
    return 0, 0


def _tokens_in(line: bytes) -> tuple[int, int] | None:
    try:
        record = quickjson.loads(line.decode("utf-8", "replace").lstrip("\ufeff").strip())
        if record.get("subtype") == "compact_boundary" or record["type"] == "compacted":
            return 0, 0
        if record["type"] == "event_msg":
            info = record["payload"]["info"]
            return int(info["last_token_usage"]["total_tokens"]), int(info["model_context_window"] or 0)
        if record["type"] == "assistant" and not record.get("isSidechain"):
            tokens = sum([int(record["message"]["usage"].get(name) or 0) for name in COUNTED])
            return (tokens, 0) if tokens else None
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):  # cut short, or of another shape
        pass
    return None
