"""How full the context is, from a transcript's tail. On the per-call diet."""

from __future__ import annotations

from harness import disk, quickjson

TAILS = (1 << 15, 1 << 20)  # the short one nearly always does
COUNTED = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def tokens_used(transcript: str) -> int:
    """By the main agent's latest reply. 0 if there is none in the tail, or none since a compaction."""
    for limit in TAILS:
        tail = disk.read_tail(transcript, limit)
        end = len(tail)
        while end > 0:
            start = tail.rfind(b"\n", 0, end) + 1
            line, end = tail[start:end], start - 1
            tokens = _tokens_in(line) if b'"usage"' in line or b'"compact_boundary"' in line else None
            if tokens is not None:
                return tokens
        if len(tail) < limit:
            break
    return 0


def _tokens_in(line: bytes) -> int | None:
    try:
        record = quickjson.loads(line.decode("utf-8", "replace").lstrip("\ufeff").strip())
        if record.get("subtype") == "compact_boundary":
            return 0
        if record["type"] == "assistant" and not record.get("isSidechain"):
            return sum([int(record["message"]["usage"].get(name) or 0) for name in COUNTED]) or None
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):  # cut short, or of another shape
        pass
    return None
