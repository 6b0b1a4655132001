"""The record of our own faults, from hooks and commands alike, which the doctor reads."""

from __future__ import annotations

import time

from harness import disk, quickjson
from harness.store import Store

FILE = "logs/errors.jsonl"


def cause_of(error: Exception) -> str:
    """An error's text may quote a call or a secret, so only its type and place are kept."""
    trace, place = error.__traceback__, ""
    while trace:
        place, trace = f"{disk.name(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}", trace.tb_next
    return f"{type(error).__name__} at {place}"


def record(home: str, part: str, cause: str) -> None:
    if not Store.read_only:
        Store(home).log(FILE, quickjson.dumps({"time": int(time.time()), "part": part, "error": cause}))
