"""A workspace folder's links to the roles of its repositories, each named `<repository>-<role>.md`."""

from __future__ import annotations

import os
from pathlib import Path

from harness import UserError
from harness.workflow.roles import FOLDER, in_folder
from harness.workspace import Workspace


def link(workspace: Workspace, repositories: list[str]) -> list[dict[str, str]]:
    """Make the links, and say what became of each. With no repository named, those in the workspace are taken."""
    root = Path(workspace.cwd).resolve()
    folder = (root / FOLDER).resolve()
    if root == Path(workspace.home).resolve():
        raise UserError("Roles linked in your home folder would hold in every project. Name a workspace folder.")
    wanted = _wanted(workspace, folder, list(map(Path, repositories)) or sorted(root.iterdir()))
    outcomes = dict.fromkeys(_remove_dead_links(folder), "removed")
    for path, target in wanted.items():
        if os.path.lexists(path):
            outcomes[path] = "unchanged" if os.path.realpath(path) == os.path.realpath(target) else "kept yours"
        else:
            folder.mkdir(parents=True, exist_ok=True)
            path.symlink_to(os.path.relpath(target, folder))  # relative, so that the workspace can move
            outcomes[path] = "linked"
    return [{"role": path.stem, "outcome": outcome, "path": str(path)} for path, outcome in outcomes.items()]


def _wanted(workspace: Workspace, folder: Path, repositories: list[Path]) -> dict[Path, Path]:
    """Each link that `folder` should have, with its target."""
    wanted: dict[Path, Path] = {}
    for repository in repositories:
        source = os.path.realpath(repository / FOLDER)
        for role in in_folder(workspace, source, "project").values() if source != str(folder) else ():
            path = folder / f"{'-'.join(repository.name.lower().lstrip('.').split())}-{role.name}.md"
            if wanted.setdefault(path, Path(role.path)) != Path(role.path):
                raise UserError(f"{wanted[path]} and {role.path} would both be {path.name}. Rename one of them.")
    return wanted


def _remove_dead_links(folder: Path) -> list[Path]:
    """Remove the links to roles that are gone, and return them."""
    broken = [path for path in sorted(folder.glob("*.md")) if path.is_symlink() and not os.path.exists(path)]
    ours = [path for path in broken if f"/{FOLDER}/" in os.readlink(path)]
    for path in ours:
        path.unlink()
    return ours
