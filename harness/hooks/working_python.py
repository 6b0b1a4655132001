"""Tell the launcher which Python is known to work, so that a call need not wait to see whether it starts.

The note is a folder with two links: to the program, and to a file of its library without which it cannot start.
"""

from __future__ import annotations

import encodings
import os
import sys
from contextlib import suppress

from harness import KIT
from harness.base import pins
from harness.clients import Event

NOTE = KIT + "/harness/__pycache__/working-python"


def note(event: Event) -> None:
    """Note the running Python. The folder's time says that no older change to it, or to the hook's entry, broke it."""
    if not pins.is_installed():
        return
    with suppress(OSError):  # without the note, calls are slower and no less right
        os.makedirs(NOTE, exist_ok=True)
        _link(NOTE + "/program", os.path.realpath(sys.executable))
        _link(NOTE + "/library", os.path.realpath(encodings.__file__))
        os.utime(NOTE)


def _link(path: str, target: str) -> None:
    if os.path.realpath(path) != target:
        with suppress(FileNotFoundError):
            os.unlink(path)
        os.symlink(target, path)
