"""The config file that a client's `Companion` gets, and its removal."""

from __future__ import annotations

import os
from pathlib import Path

from harness.base.atomic import read_if_present
from harness.clients.installing import Places
from harness.setup.install import steps
from harness.setup.install.manifest import Manifest
from harness.setup.install.steps import Plan, Step


def configure(places: Places, manifest: Manifest, plan: Plan) -> list[Step]:
    companion = places.installer.companion(places)
    if not companion or not companion.is_in_use or os.path.lexists(companion.path):
        return []
    if folder := steps.unwritable_folder(companion.path):
        plan.notes.append(f"{folder} cannot be written to, so {companion.title} gets no config.")
        return []
    manifest.caveman = str(companion.path)
    return [steps.edit(companion.path, None, companion.config)]


def remove(places: Places, manifest: Manifest, plan: Plan) -> list[Step]:
    path = Path(manifest.caveman)
    companion = places.installer.companion(places) if manifest.caveman else None
    if not companion or not path.is_file():
        return []
    if path.is_symlink() or read_if_present(path) != companion.config:
        plan.notes.append(f"You have changed {path}, so it stays.")
        return []
    return [steps.remove(path)]
