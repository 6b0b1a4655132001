"""Keeping the kit's own files in a work tree out of git."""

from __future__ import annotations

from pathlib import Path

from harness.base import disk
from harness.workspace.repository import Repository


def exclude(repository: Repository, name: str) -> None:
    """Ignore `name` in the clone's own exclude file: .gitignore would be a change for the user to commit."""
    path = Path(repository.common_dir, "info", "exclude")
    if repository.unignored([f"{repository.root}/{name}"]) and f"/{name}" not in disk.read_text(str(path)).splitlines():
        path.parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\n/{name}\n")
