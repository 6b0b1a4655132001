"""Where a project's Claude Code transcripts are."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness import disk
from harness.clients.transcript import Reader
from harness.workspace import Workspace

SLUG_LIMIT = 200


class Transcript(NamedTuple):
    path: str
    root: str  # the work tree that the session ran in, which may be gone
    size: int


def slug(folder: str) -> str:
    """The start of the client's name for a folder. It counts UTF-16 units, as JavaScript does."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", folder)[:SLUG_LIMIT]


def find(workspace: Workspace, root: str) -> list[Transcript]:
    """Those of all the project's worktrees, oldest session first, each followed by its subagents'."""
    trees = work_trees(workspace, root)
    starts = tuple(map(slug, trees))
    homes = {workspace.client_folder, workspace.expand(workspace.env.get("CLAUDE_CONFIG_DIR") or "~/.claude", root)}
    folders = [each for home in homes for each in Path(home, "projects").glob("*") if each.name.startswith(starts)]
    found: list[Transcript] = []
    for path in sorted((path for folder in folders for path in folder.glob("*.jsonl")), key=_age):
        with suppress(OSError):  # the client deletes old ones
            tree = _tree_of(workspace, _first_folder(path), trees)
            files = [path, *sorted(path.with_suffix("").glob("subagents/**/*.jsonl"))] if tree else []
            found += [Transcript(str(each), tree, each.stat().st_size) for each in files]
    return found


def transcripts_at(workspace: Workspace, root: str) -> list[Transcript]:
    """For a folder that the user named: its project's transcripts, or those that it holds."""
    place, own = workspace.real(workspace.cwd), find(workspace, root)
    if place == root and (own or workspace.work_tree(place)):  # a project is not searched through
        return own or [each for each in _held(place, "*.jsonl", "*/subagents/**/*.jsonl") if each.root]
    held = _held(place, "**/*.jsonl")
    return held if any(each.root for each in held) else own or held


def _held(folder: str, *patterns: str) -> list[Transcript]:
    """Oldest first."""
    found = []
    for path in sorted((path for pattern in patterns for path in Path(folder).glob(pattern)), key=_age):
        with suppress(OSError):
            if path.is_file():
                found.append(Transcript(str(path), _first_folder(path), path.stat().st_size))
    return found


def work_trees(workspace: Workspace, root: str) -> list[str]:
    repository = workspace.repository(root)
    listing = repository.line("worktree", "list", "--porcelain") if repository and repository.root == root else ""
    return sorted({root, *re.findall(r"(?m)^worktree (.+)", listing)}, key=len, reverse=True)


def _age(path: Path) -> tuple[int, Path]:
    return disk.modified(str(path)), path


def _first_folder(path: Path) -> str:
    with path.open("rb") as file:
        return next((str(record["cwd"]) for record in Reader().records(file) if record.get("cwd")), "")


def _tree_of(workspace: Workspace, folder: str, trees: list[str]) -> str:
    """A slug is shared by `shop/api` and `shop-api`, so the folder that a session started in decides."""
    if not os.path.isabs(folder) or "\0" in folder:
        return ""
    tree = next((each for each in trees if disk.within(folder, each)), "")
    if not tree or disk.below(workspace.work_tree(folder) or tree, tree):  # another repository, inside ours
        return ""
    removed = re.match(r"/(?:\.claude/|\.)worktrees/[^/]+", folder[len(tree) :])
    return tree + removed[0] if removed else tree
