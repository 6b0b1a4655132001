"""One scheduled pass over the projects that have events pending."""

from __future__ import annotations

import os
import time

from harness.base import times
from harness.base.store import DATA, Store
from harness.guard import with_rules
from harness.memory.backlog import pending
from harness.memory.modes import compact_in
from harness.workspace import Workspace
from harness.workspace.projects import current_folders
from harness.workspace.redactor import redactor_for

LOG = "logs/daemon.log"


def waiting(store: Store) -> list[str]:
    return [folder for folder in current_folders(store, DATA) if pending(folder)]


def run_once(workspace: Workspace) -> tuple[list[str], int]:
    """Compact each project. Returns a line for each that had work, as logged, and how many of them failed."""
    store = Store(workspace.home)
    lines, failures = [], 0
    for folder in waiting(store):
        root = str(store.record(folder + "/repo.json").get("root", ""))
        try:
            if not os.path.isdir(root) or workspace.config(root).is_off("memory.enable"):
                continue
            used, report = compact_in(with_rules(Workspace(root, workspace.env)), root)
            outcome = f"{report} Mode: {used}"
        except Exception as error:  # one project must not hold up the others
            outcome = f"failed: {error}"
            failures += 1
        lines.append(redactor_for(workspace).text(f"{workspace.show(root)}: {outcome}"))
        store.log(LOG, f"{times.second(time.time())} {lines[-1]}")
    return lines, failures
