"""The resident helper, which spares a hook the start of Python. It is only a cache: any doubt means the cold path."""

from __future__ import annotations

import posix
import time

from harness import KIT, UserError
from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

PER_CALL_HOOKS = ("pre-tool", "post-tool", "post-tool-failure", "user-prompt")
# All of the environment that those hooks see, on either path. The launcher sends the same ones.
VARIABLES = ("PWD", "HOME", "PATH", "USER", "TMPDIR", "CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME")
START_NS = 5 * 10**9  # a start that has not ended by then has failed, and may be tried again
PAUSE_MINUTES = 10  # after a fault, which the next helper may well have too


def run_folder(kit: str = KIT) -> str:
    """Where this install's helper keeps its FIFOs; empty for a kit that is not installed."""
    return "".join(disk.read_text(kit + "/pins").split("\n")[3:4])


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


def start(event: Event) -> None:
    """Start the helper, unless it runs, is starting, has just failed or is not wanted. Nothing waits for it."""
    workspace = event.workspace
    folder = run_folder() if workspace.env.get("HARNESS_WARM") != "0" else ""
    if not folder or is_running(folder) or workspace.config().is_off("hooks.warm"):
        return
    from harness.base.background import detach
    from harness.base.store import Store

    if 0 <= time.time_ns() - disk.modified(folder + "/starting") < START_NS or recent_fault(folder):
        return
    try:
        store = Store(workspace.home)
        if is_private(store.folder(folder)):
            store.write(folder + "/starting", b"")
            detach("helper", {"HOME": workspace.home})
    except (OSError, UserError):
        pass
