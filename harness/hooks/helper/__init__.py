"""The resident helper, which spares a hook the start of Python. It is only a cache: any doubt means the cold path."""

from __future__ import annotations

import time

from harness import UserError
from harness.base import disk
from harness.base.helper_state import is_private, is_running, recent_fault, run_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

START_NS = 5 * 10**9  # a start that has not ended by then has failed, and may be tried again


def start(workspace: Workspace) -> None:
    """Start the helper, unless it runs, is starting, has just failed or is not wanted. Nothing waits for it."""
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
