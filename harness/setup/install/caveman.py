"""The caveman plugin shortens every answer unless its config says otherwise. One that has none gets "off"."""

from __future__ import annotations

import os
from pathlib import Path

from harness.base.atomic import read_if_present
from harness.setup.install import steps
from harness.setup.install.manifest import Manifest
from harness.setup.install.places import Places
from harness.setup.install.steps import Plan, Step

OFF = b'{\n  "defaultMode": "off"\n}\n'


def configure(places: Places, manifest: Manifest, plan: Plan) -> list[Step]:
    path = Path(os.path.abspath(os.environ.get("XDG_CONFIG_HOME") or places.home / ".config")) / "caveman/config.json"
    listings = (places.settings, places.config / "plugins/installed_plugins.json")
    if os.path.lexists(path) or not any(b'"caveman@' in (read_if_present(each) or b"") for each in listings):
        return []
    folder = steps.nearest_folder(path)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        plan.notes.append(f"{folder} cannot be written to, so the caveman plugin gets no config.")
        return []
    manifest.caveman = str(path)
    return [steps.edit(path, None, OFF)]


def remove(manifest: Manifest, plan: Plan) -> list[Step]:
    path = Path(manifest.caveman)
    if not manifest.caveman or not path.is_file():
        return []
    if path.is_symlink() or read_if_present(path) != OFF:
        plan.notes.append(f"You have changed {path}, so it stays.")
        return []
    return [steps.remove(path)]
