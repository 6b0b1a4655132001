"""Bringing the plugin's mirror up to date."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from pathlib import Path

from harness import KIT, UserError
from harness.base import disk, pins
from harness.base.atomic import write_atomic
from harness.setup.install import contents, pinning, steps
from harness.setup.install.steps import Plan, Step
from harness.setup.plugin.freshness import SEEN, fingerprint, mirror_in, needed_files

NO_MIRROR = 3  # the exit code that hooks/plugin.bash knows


def digest(files: dict[str, bytes]) -> str:
    parts = (b"%s\0%d\0%s" % (name.encode(), len(data), data) for name, data in sorted(files.items()))
    return hashlib.sha256(b"".join(parts)).hexdigest()


def refresh(data_folder: str) -> None:
    """For the launcher: make the mirror in `data_folder` match this plugin, or print the reply that says why not."""
    try:
        if not data_folder.startswith("/"):
            raise UserError("the client gave it no data folder")
        mirror = Path(mirror_in(data_folder))
        (mirror / SEEN).unlink(missing_ok=True)
        _update(mirror)
        seen = fingerprint(mirror_in(data_folder), contents.MIRRORED)
        if not _update(mirror):  # else the plugin changed meanwhile, and the next start looks again
            write_atomic(mirror / SEEN, seen.encode())
    except (OSError, UserError) as error:
        warning = f"harness: the plugin could not set itself up ({error}). Until it can, count on the guard alone."
        print(json.dumps({"systemMessage": warning}))
        sys.exit(NO_MIRROR)


def _update(mirror: Path) -> bool:
    """Copy what differs, and return whether the mirror was out of date."""
    files = contents.of_kit(Path(KIT))
    wanted = pinning.find(Path.home(), mirror)
    wanted.plugin_folder, wanted.plugin_digest = os.path.realpath(KIT), digest(files)
    if _is_current(str(mirror), wanted):
        return False
    mirror.mkdir(parents=True, exist_ok=True)
    with steps.lock(mirror):
        if not _is_current(str(mirror), wanted):  # else another session was first
            # The pins come last, so that a run that was killed is made again.
            compiling = steps.precompile(wanted.python, mirror / "harness")
            Plan([*_copying(mirror, files), compiling, steps.copy(mirror / pins.NAME, wanted.content(), 0o644)]).apply()
    return True


def _is_current(mirror: str, wanted: pins.Pins) -> bool:
    return disk.read_bytes(pins.path_in(mirror)) == wanted.content() and all(map(os.path.isfile, needed_files(mirror)))


def _copying(mirror: Path, files: dict[str, bytes]) -> list[Step]:
    present = contents.of_kit(mirror)
    changed = {name: data for name, data in files.items() if present.get(name) != data}
    stale = [Path(name) for name in present if name not in files]
    return [
        *(steps.copy(mirror / name, data, contents.mode(data)) for name, data in changed.items()),
        *(steps.remove(mirror / name) for name in stale),
        *steps.remove_empty_folders({mirror / folder for name in stale for folder in name.parents}),
    ]
