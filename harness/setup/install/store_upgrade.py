"""The upgrade of the user's data that has to come before an install."""

from __future__ import annotations

import os
from pathlib import Path

from harness import UserError
from harness.base.store import DATA, Store
from harness.guard import with_rules
from harness.setup.install.steps import Step
from harness.workspace import Workspace
from harness.workspace.ownership import try_upgrade
from harness.workspace.projects import RECORD, current_folders, data_folder, protected_folder


def prepare_store(home: Path) -> Step:
    """Upgrade a store of format 1, whose grants lie in a folder that the settings are about to open."""

    def run() -> None:
        store = Store(os.path.realpath(home))
        if store.format() != 1:
            return
        try:
            try_upgrade(store)
            store.make_folders()
        except OSError as error:
            raise UserError(f"{store.root} could not be upgraded: {error}. Fix that, then try again.") from None
        for folder in current_folders(store, DATA):  # record each one's history while its repository is still there
            root = store.record(folder + RECORD, root=str).get("root", "")
            if root.startswith("/"):
                workspace = with_rules(Workspace(root, {**os.environ, "HOME": str(home)}))
                data_folder(workspace, root)
                protected_folder(workspace, root)

    return Step("", home, run)
