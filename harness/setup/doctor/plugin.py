"""The plugin: whether it or an install answers, and whether its mirror is whole."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from harness.clients.checkup import FAIL, OK, WARN, Finding
from harness.setup.doctor.installation import Installation
from harness.setup.install import contents
from harness.setup.plugin.mirror import digest


def mirror(installation: Installation) -> Iterator[Finding]:
    kit, names = installation.plugin_mirror, list(installation.enabled_plugins)
    if not installation.is_plugin:
        if names:
            yield Finding(OK, "plugin", f"{names[0]} stands aside for the hooks that install.sh registered")
        return
    if not kit:
        yield Finding(WARN, "plugin", f"{names[0]} is enabled, but has not run yet", "Start a new session.")
        return
    root, pinned = installation.pins.plugin_folder, installation.pins.plugin_digest
    if digest(contents.of_kit(kit)) != pinned:
        yield Finding(FAIL, "plugin", f"files in {kit} are changed or missing", installation.repair)
    elif digest(contents.of_kit(Path(root))) != pinned:
        yield Finding(WARN, "plugin", f"{root} has changed since the last session began", "Start a new session.")
    else:
        yield Finding(OK, "plugin", f"{kit} matches {root}")
