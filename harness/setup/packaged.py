"""The `harness` command of the Python package, which holds the whole kit in one folder, `claude_harness`."""

from __future__ import annotations

import json
import os
import sys

from .. import KIT, __version__  # relative: in the package this module is claude_harness.harness.setup.packaged

CLIENTS = (("CLAUDE_CONFIG_DIR", "~/.claude", "harness install"), ("CODEX_HOME", "~/.codex", "harness install --codex"))


def main() -> None:
    if sys.argv[1:2] not in (["install"], ["completion"], ["hook"]):
        for variable, default, command in CLIENTS:
            folder = os.path.expanduser(os.environ.get(variable) or default)
            if _differs(f"{folder}/harness/manifest.json"):
                print(f"harness: the hooks in {folder} are from another release. Run `{command}`.", file=sys.stderr)
    # As bin/harness starts it, so that no PYTHONPATH or locale changes what it does.
    os.execv(sys.executable, [sys.executable, "-I", "-S", "-X", "utf8", f"{KIT}/harness/__main__.py", *sys.argv[1:]])


def _differs(manifest: str) -> bool:
    """The hooks run from a copy of the kit, which an upgrade of the package leaves as it was."""
    try:
        with open(manifest, "rb") as file:
            installed = json.load(file)
        if installed["version"] != __version__:
            return True
        # Two commits can share a version. Reading every file is slow, so only when the package is the newer.
        return os.path.getctime(__file__) > os.path.getmtime(manifest) and not _holds_this_kit(installed["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return False  # not installed, or damaged: the doctor says which


def _holds_this_kit(digests: dict[str, list[str]]) -> bool:
    from pathlib import Path

    sys.path.insert(0, KIT)
    from harness.setup.install import contents
    from harness.setup.install.manifest import digest

    return all(digest(data) in digests.get(f"harness/{name}", ()) for name, data in contents.of_kit(Path(KIT)).items())
