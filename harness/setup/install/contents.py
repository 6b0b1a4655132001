"""Which files make up the kit, and where each is copied. Names are relative to the config folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from harness import CODEX_MARK
from harness.base.atomic import TEMP_SUFFIX

MIRRORED = (
    "bin harness hooks global skills roles agents project-template"
    " install.sh adopt-project.sh new-project.sh link-roles.sh LICENSE"
).split()
EXPOSED = ("skills", "roles", "agents")  # the client looks for these directly under the config folder
LAUNCHER = "hooks/harness.sh"
HOOK_ENTRY = "hooks/harness_hook.py"
LITTER = ("/__pycache__", ".DS_Store", TEMP_SUFFIX)


def of_kit(kit: Path) -> dict[str, bytes]:
    """What a mirror of `kit` holds, by names relative to it."""
    return {name: data for part in MIRRORED for name, data in _files_at(str(kit), part)}


def _files_at(kit: str, name: str) -> Iterator[tuple[str, bytes]]:
    """Without pathlib, which took longer than the reading."""
    path = f"{kit}/{name}"
    if name.endswith(LITTER):
        return
    if os.path.isfile(path):
        with open(path, "rb", buffering=0) as file:
            yield name, file.read()
    elif os.path.isdir(path) and (name in MIRRORED or not os.path.islink(path)):
        for entry in sorted(os.listdir(path)):
            yield from _files_at(kit, f"{name}/{entry}")


def read(kit: Path, for_codex: bool = False) -> dict[str, bytes]:
    """What an install writes: the mirror, and second copies where the client looks for them."""
    files = {f"harness/{CODEX_MARK}": b"This copy of the kit serves Codex.\n"} if for_codex else {}
    for name, data in of_kit(kit).items():
        files[f"harness/{name}"] = data
        if _is_exposed(name, for_codex):
            files[name] = data
    return files


def _is_exposed(name: str, for_codex: bool) -> bool:
    part = name.partition("/")[0]
    if for_codex:
        return part == "skills"
    if part == "hooks":
        return name.endswith((".sh", ".py")) and name != HOOK_ENTRY  # the launcher runs the mirror's
    return part in EXPOSED


def unit(name: str) -> str:
    """What is ours or the user's as a whole: one hook script, skill folder, role or agent."""
    return "/".join(name.split("/")[:2])


def mode(data: bytes) -> int:
    """Taken from the content, because a ZIP download or a wheel loses the executable bit."""
    return 0o755 if data.startswith(b"#!") else 0o644
