"""The plugin: whether it or an install answers, and whether its mirror is whole."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from harness.setup import plugin
from harness.setup.doctor.installation import Installation
from harness.setup.install import contents
from harness.setup.install.check import FAIL, OK, WARN, Finding


def mirror(patient: Installation) -> Iterator[Finding]:
    kit, names = patient.plugin_mirror, patient.enabled_plugins
    if not patient.is_plugin:
        if names:
            yield Finding(OK, "plugin", f"{names[0]} stands aside for the hooks that install.sh registered")
        return
    if not kit:
        yield Finding(WARN, "plugin", f"{names[0]} is enabled, but has not run yet", "Start a new session.")
        return
    root, digest = patient.pins.plugin_folder, patient.pins.plugin_digest
    if plugin.digest(contents.of_kit(kit)) != digest:
        yield Finding(FAIL, "plugin", f"files in {kit} are changed or missing", patient.repair)
    elif plugin.digest(contents.of_kit(Path(root))) != digest:
        yield Finding(WARN, "plugin", f"{root} has changed since the last session began", "Start a new session.")
    else:
        yield Finding(OK, "plugin", f"{kit} matches {root}")
