"""Moments as the kit stores and reads them: seconds in memory, UTC on disk, and local time for people."""

from __future__ import annotations

import time


def stamp(moment: float | None = None) -> str:
    """Like `2027-01-31T09:30:00Z`; by default, now."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def from_stamp(text: str) -> float:
    from datetime import datetime

    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()  # before 3.11, Python knows no Z


def day(moment: float | None = None) -> str:
    """The user's own day, like `2027-01-31`; by default, today."""
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def minute(moment: float) -> str:
    """Like `2027-01-31 09:30`, in local time."""
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def second(moment: float) -> str:
    """Like `2027-01-31 09:30:00`, in local time."""
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def file_stamp(moment: float | None = None) -> str:
    """Like `20270131-093000`, in local time, for a name that sorts by age; by default, now."""
    return time.strftime("%Y%m%d-%H%M%S", time.localtime(moment))
