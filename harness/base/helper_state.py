"""What can be told of the resident helper from its folder."""

from __future__ import annotations

import posix
import time

from harness import KIT
from harness.base import disk
from harness.base.pins import read_pins

PAUSE_MINUTES = 10  # after a fault, which the next helper may well have too


def run_folder(kit: str = KIT) -> str:
    """Where this install's helper keeps its FIFOs; empty for a kit that is not installed."""
    return read_pins(kit).helper_folder


def is_private(folder: str) -> bool:
    found = disk.status(folder)
    return found is not None and found.st_uid == posix.geteuid() and found.st_mode & 0o170077 == disk.FOLDER


def is_running(folder: str) -> bool:
    """The helper holds this FIFO open. With no reader, opening it to write fails at once."""
    try:
        posix.close(posix.open(folder + "/alive", posix.O_WRONLY | posix.O_NONBLOCK))
    except OSError:
        return False
    return disk.kind(folder + "/alive") != disk.FILE


def recent_fault(folder: str) -> str:
    """Why the last helper gave up, for as long as no other is to be started."""
    if 0 <= time.time_ns() - disk.modified(folder + "/fault") < PAUSE_MINUTES * 60 * 10**9:
        return disk.read_text(folder + "/fault") or "an unknown fault"
    return ""
