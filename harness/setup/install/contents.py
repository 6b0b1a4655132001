"""Which files make up the kit, and where each is copied. Names are relative to the config folder."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from harness.base import draft

MIRRORED = (
    "bin harness hooks global skills roles agents project-template"
    " install.sh adopt-project.sh new-project.sh link-roles.sh LICENSE"
).split()
HOOK_ENTRY = "hooks/harness_hook.py"
LITTER = ("/__pycache__", ".DS_Store", draft.SUFFIX)


def of_kit(kit: Path) -> dict[str, bytes]:
    """What a mirror of `kit` holds, by names relative to it."""
    return {name: data for part in MIRRORED for name, data in _files_at(str(kit), part)}


def _files_at(kit: str, name: str) -> Iterator[tuple[str, bytes]]:
    """The files at or below `name`, with their content. Without pathlib, which takes longer than the reading."""
    path = f"{kit}/{name}"
    if name.endswith(LITTER):
        return
    if os.path.isfile(path):
        with open(path, "rb", buffering=0) as file:
            yield name, file.read()
    elif os.path.isdir(path) and (name in MIRRORED or not os.path.islink(path)):
        for entry in sorted(os.listdir(path)):
            yield from _files_at(kit, f"{name}/{entry}")


def as_installed(kit: Path, exposed_parts: tuple[str, ...]) -> dict[str, bytes]:
    """The mirror, and second copies of the parts that a client looks for directly in its own folder."""
    files = {}
    for name, data in of_kit(kit).items():
        files[f"harness/{name}"] = data
        if name.partition("/")[0] in exposed_parts and not _is_for_the_mirror_alone(name):
            files[name] = data
    return files


def _is_for_the_mirror_alone(name: str) -> bool:
    return name == HOOK_ENTRY or (name.startswith("hooks/") and not name.endswith((".sh", ".py")))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def unit(name: str) -> str:
    """What is ours or the user's as a whole: one hook script, skill folder, role or agent."""
    return "/".join(name.split("/")[:2])


def mode(data: bytes) -> int:
    """A file's mode. It is taken from the content, because a ZIP download or a wheel loses the executable bit."""
    return 0o755 if data.startswith(b"#!") else 0o644


def lacks_executable_bit(path: Path, data: bytes) -> bool:
    return bool(mode(data) & ~path.stat().st_mode & 0o100)
