"""What Claude Code's sandbox must let the kit's commands write, and what it must not. It is never turned on or off."""

from __future__ import annotations

import os
from pathlib import Path

from harness import UserError
from harness.base.store import DATA, SANDBOX_READS, SANDBOX_WRITES, Store
from harness.clients import settings
from harness.clients.settings import Json
from harness.config import TRUST_STAMP
from harness.setup.install.places import Places
from harness.setup.install.steps import Step
from harness.workspace import Workspace
from harness.workspace.ownership import try_upgrade
from harness.workspace.projects import RECORD, current_folders, data_folder, protected_folder

ALLOW, DENY = "sandbox.filesystem.allowWrite", "sandbox.filesystem.denyWrite"


def wanted(places: Places, kit: Path) -> dict[str, list[str]]:
    """The paths for each of the two lists. On Linux the client ignores globs, and an allowed path with a symlink in it.

    The denied ones matter where the sandbox would let them be written: in a session started in the home folder, say.
    """
    store = Path(Store(str(places.home)).root)
    real_home = places.home.resolve()
    denied = [store / name for name in (*SANDBOX_READS, "config.toml", "format", TRUST_STAMP)]
    return {
        ALLOW: [_spelled((store / name).resolve(), real_home) for name in SANDBOX_WRITES],
        DENY: [_spelled(path, places.home) for path in (*denied, kit)],
    }


def _spelled(path: Path, home: Path) -> str:
    """With `~`, so that settings in dotfiles suit every machine. Older clients need `//` for an absolute path."""
    return f"~/{path.relative_to(home)}" if home in path.parents else f"/{path}"


def set_paths(current: Json, paths: dict[str, list[str]], ours: dict[str, list[str]]) -> dict[str, list[str]]:
    """As `settings.set_entries`, for both lists. Returns the entries that are now ours."""
    return {key: settings.set_entries(current, key, paths.get(key, []), ours.get(key, [])) for key in (ALLOW, DENY)}


def missing(current: Json, paths: dict[str, list[str]]) -> dict[str, list[str]]:
    lacking = {key: [path for path in paths[key] if path not in settings.entries(current, key)] for key in paths}
    return {key: absent for key, absent in lacking.items() if absent}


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
                workspace = Workspace(root, {**os.environ, "HOME": str(home)})
                data_folder(workspace, root)
                protected_folder(workspace, root)

    return Step("", home, run)
