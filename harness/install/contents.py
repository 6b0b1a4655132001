"""Which files make up the kit, and where each is copied. Names are relative to the config folder."""

from __future__ import annotations

from pathlib import Path

from harness import CODEX_MARK
from harness.files import TEMP_SUFFIX

MIRRORED = (
    "bin harness hooks global skills roles agents project-template"
    " install.sh adopt-project.sh new-project.sh link-roles.sh LICENSE"
).split()
EXPOSED = ("skills", "roles", "agents")  # the client looks for these directly under the config folder
LAUNCHER = "hooks/harness.sh"


def read(kit: Path, for_codex: bool = False) -> dict[str, bytes]:
    files = {f"harness/{CODEX_MARK}": b"This copy of the kit serves Codex.\n"} if for_codex else {}
    for part in MIRRORED:
        for path in [kit / part, *sorted((kit / part).rglob("*"))]:
            name = path.relative_to(kit).as_posix()
            if path.is_file() and "__pycache__" not in name and not name.endswith((".DS_Store", TEMP_SUFFIX)):
                files[f"harness/{name}"] = data = path.read_bytes()
                is_exposed = part in EXPOSED or (part == "hooks" and _is_runnable(path))
                if part == "skills" if for_codex else is_exposed:
                    files[name] = data
    return files


def _is_runnable(path: Path) -> bool:
    return path.suffix in (".sh", ".py") and path.name != "harness_hook.py"  # the launcher runs the mirror's


def unit(name: str) -> str:
    """What is ours or the user's as a whole: one hook script, skill folder, role or agent."""
    return "/".join(name.split("/")[:2])


def mode(data: bytes) -> int:
    """Taken from the content, because a ZIP download or a wheel loses the executable bit."""
    return 0o755 if data.startswith(b"#!") else 0o644
