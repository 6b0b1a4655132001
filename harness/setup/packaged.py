"""The `harness` command of the Python package, which holds the whole kit in one folder, `claude_harness`."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

# In the package this module is claude_harness.harness.setup.packaged, and the kit is not on the path.
sys.path.insert(0, str(Path(__file__).parents[2]))

from harness import KIT, __version__
from harness.setup.install import contents
from harness.setup.install.places import find_places, with_others


def main() -> None:
    if sys.argv[1:2] not in (["install"], ["completion"], ["hook"]):
        _remind_of_old_hooks()
    # As bin/harness starts it, so that no PYTHONPATH or locale changes what it does.
    os.execv(sys.executable, [sys.executable, "-I", "-S", "-X", "utf8", f"{KIT}/harness/__main__.py", *sys.argv[1:]])


def _remind_of_old_hooks() -> None:
    """Say which clients need an install. Their hooks run a copy of the kit, which an upgrade leaves as it was."""
    for places in with_others(find_places()):
        if _is_of_another_release(places.manifest):
            reminder = f"the hooks in {places.config} are from another release. Run {places.install_command}."
            print(f"harness: {reminder}", file=sys.stderr)


def _is_of_another_release(manifest: Path) -> bool:
    try:
        installed = json.loads(manifest.read_bytes())
        if installed["version"] != __version__:
            return True
        # Two commits can share a version. Reading every file is slow, so only when the package is the newer.
        return os.path.getctime(__file__) > os.path.getmtime(manifest) and not _holds_this_kit(installed["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return False  # not installed, or damaged: the doctor says which


def _holds_this_kit(digests: dict[str, list[str]]) -> bool:
    files = contents.of_kit(Path(KIT))
    return all(contents.digest(data) in digests.get(f"harness/{name}", ()) for name, data in files.items())
