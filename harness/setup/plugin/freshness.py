"""Whether the mirror is known to match the plugin. It reads no source, since every session start asks."""

from __future__ import annotations

import sys

from harness import KIT
from harness.base import bundle, disk
from harness.base.pins import read_pins

SEEN = "seen"  # in the mirror: the fingerprint from when it last matched


def is_fresh(data_folder: str) -> bool:
    mirror = mirror_in(data_folder)
    seen = disk.read_text(f"{mirror}/{SEEN}")
    return seen == fingerprint(mirror, seen.partition("\n")[0].split())


def mirror_in(data_folder: str) -> str:
    return data_folder + "/kit"


def needed_files(mirror: str) -> list[str]:
    """The files without which the mirror cannot answer a hook."""
    return [mirror + "/hooks/harness_hook.py", mirror + bundle.PATH[len(KIT) :]]


def fingerprint(mirror: str, parts: list[str]) -> str:
    """The file times of those parts of the plugin, and whether the mirror has what it needs. It starts with `parts`."""
    pins = read_pins(mirror)
    needed = [pins.python, pins.git_folder + "/git", *needed_files(mirror)]
    state = KIT, mirror, [disk.kind(path, follow=True) for path in needed], [_times(f"{KIT}/{part}") for part in parts]
    return f"{' '.join(parts)}\n{sys.executable!a} {state!a}"


def _times(path: str) -> list[object]:
    found = disk.status(path, follow=True)
    if found and disk.kind(path) == disk.FOLDER:
        return [_times(f"{path}/{name}") for name in sorted(disk.entries(path)) if name != "__pycache__"]
    return [disk.name(path), found and (found.st_size, found.st_mtime_ns, found.st_ctime_ns)]
