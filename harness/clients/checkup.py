"""A line of the report that `install --check` and the doctor give."""

from __future__ import annotations

from typing import NamedTuple

OK, NOTE, WARN, FAIL = "ok", "note", "warn", "FAIL"


class Finding(NamedTuple):
    level: str
    subject: str
    detail: str
    fix: str = ""
