"""The record of our own faults, from hooks and commands alike, which the doctor reads."""

from __future__ import annotations

import posix
import time

from harness.base import disk, quickjson
from harness.base.store import Store

FILE = "logs/errors.jsonl"


def cause_of(error: Exception) -> str:
    """An error's text may quote a call or a secret, so only its type, place and system error are kept."""
    trace, place = error.__traceback__, ""
    while trace:
        place, trace = f"{disk.name(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}", trace.tb_next
    reason = f": {posix.strerror(error.errno)}" if isinstance(error, OSError) and error.errno else ""
    return f"{type(error).__name__} at {place}{reason}"


def record(home: str, part: str, cause: str) -> None:
    if not Store.read_only:
        Store(home).log(FILE, quickjson.dumps({"time": int(time.time()), "part": part, "error": cause}))
