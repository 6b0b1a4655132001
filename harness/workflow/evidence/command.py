"""The command that `evidence collect` runs when it is given none. The guard asks here too."""

from __future__ import annotations

from pathlib import Path

from harness.adopt.detect import commands
from harness.workspace.repository import Repository


def own_command(repository: Repository) -> str:
    """A shell line for the work tree's root: the tests, else the build. Empty if the project names neither."""
    files = repository.names("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    found = commands(Path(repository.root), files)
    return " && ".join(found.get("Test") or found.get("Build") or ())
