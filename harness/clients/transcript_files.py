"""Where a project's transcripts are: Claude Code's, and Codex's rollouts."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from typing import Iterable, Iterator, NamedTuple

from harness.base import disk
from harness.clients.registry import client_named
from harness.clients.transcript import Reader
from harness.workspace import Workspace
from harness.workspace.git_commands import worktrees

SLUG_LIMIT = 200
ROLLOUT = "rollout-"  # then the time, and the session's id
ID_LENGTH = 36


class Transcript(NamedTuple):
    path: str
    root: str  # the work tree that the session ran in, which may be gone
    size: int


def slug(folder: str) -> str:
    """The start of the client's name for a folder. It counts UTF-16 units, as JavaScript does."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", folder)[:SLUG_LIMIT]


def session_of(path: str) -> str:
    """The id that the session's hooks were given."""
    name = disk.name(path).rpartition(".")[0]
    return name[-ID_LENGTH:] if name.startswith(ROLLOUT) else name


def find(workspace: Workspace, root: str) -> list[Transcript]:
    """Claude Code's, of all the project's worktrees: oldest session first, each followed by its subagents'."""
    trees = work_trees(workspace, root)
    found: list[Transcript] = []
    for path in _oldest_first(_claude_files(workspace, root, trees)):
        tree = _tree_of(workspace, _first_folder(path), trees)
        if tree:
            found += _transcripts([path, *_subagent_files(path)], tree)
    return found


def find_all(workspace: Workspace, root: str) -> list[Transcript]:
    """Every client's, one client after another."""
    return [*find(workspace, root), *find_rollouts(workspace, root)]


def find_rollouts(workspace: Workspace, root: str) -> list[Transcript]:
    """Codex's, of all the project's worktrees and with its subagents', oldest first."""
    paths = _oldest_first(_codex_files(workspace, "sessions", "archived_sessions"))
    trees = work_trees(workspace, root) if paths else []
    homes = ((path, _tree_of(workspace, _rollout_start(workspace, path)[0], trees)) for path in paths)
    return [each for path, tree in homes if tree for each in _transcripts([path], tree)]


def latest(workspace: Workspace, root: str, client: str) -> str:
    """The last main session that started in this work tree, if there is one. `client` is claude, codex or auto."""
    claude = set(_claude_files(workspace, root, [root]) if client != "codex" else ())
    codex = _codex_files(workspace, "sessions") if client != "claude" else ()
    for path in reversed(_oldest_first([*claude, *codex])):
        folder, is_subagent = (_first_folder(path), False) if path in claude else _rollout_start(workspace, path)
        if not is_subagent and _tree_of(workspace, folder, [root]) == root:
            return path
    return ""


def transcripts_at(workspace: Workspace, root: str) -> list[Transcript]:
    """For a folder that the user named: its project's transcripts, or those that it holds."""
    place, own = workspace.real(workspace.cwd), find(workspace, root)
    if place == root and (own or workspace.work_tree(place)):  # a project is not searched through
        return own or [each for each in _held([*_files_in(place), *_subagent_files_in(place)]) if each.root]
    held = _held(_files_below(place))
    return held if any(each.root for each in held) else own or held


def work_trees(workspace: Workspace, root: str) -> list[str]:
    repository = workspace.repository(root)
    trees = worktrees(repository) if repository and repository.root == root else []
    return sorted({root, *(tree.path for tree in trees)}, key=len, reverse=True)


def _claude_files(workspace: Workspace, root: str, trees: list[str]) -> Iterator[str]:
    starts = tuple(map(slug, trees))
    for home in {
        client_named("claude").folder(workspace),
        workspace.expand(workspace.env.get("CLAUDE_CONFIG_DIR") or "~/.claude", root),
    }:
        for name in disk.entries(home + "/projects"):
            if name.startswith(starts):
                yield from _files_in(f"{home}/projects/{name}")


def _codex_files(workspace: Workspace, *folders: str) -> list[str]:
    paths = [path for name in folders for path in _files_below(f"{client_named('codex').folder(workspace)}/{name}")]
    return [path for path in paths if disk.name(path).startswith(ROLLOUT)]


def _subagent_files(path: str) -> list[str]:
    return sorted(_files_below(path.rpartition(".")[0] + "/subagents"))


def _subagent_files_in(folder: str) -> list[str]:
    return [path for session in disk.subfolders(folder) for path in _files_below(session + "/subagents")]


def _files_in(folder: str) -> list[str]:
    paths = [f"{folder}/{name}" for name in disk.entries(folder) if name.endswith(".jsonl")]
    return [path for path in paths if disk.kind(path, follow=True) == disk.FILE]


def _files_below(folder: str) -> list[str]:
    return [path for inner, _, _ in os.walk(folder) for path in _files_in(inner)]


def _oldest_first(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: (disk.modified(path), path))


def _transcripts(paths: list[str], root: str) -> list[Transcript]:
    """Of those that are still there: the client deletes old ones."""
    found = [(path, disk.status(path, follow=True)) for path in paths]
    return [Transcript(path, root, status.st_size) for path, status in found if status]


def _held(paths: list[str]) -> list[Transcript]:
    readable = [path for path in _oldest_first(paths) if os.access(path, os.R_OK)]
    return [each for path in readable for each in _transcripts([path], _first_folder(path))]


def _first_folder(path: str) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return next((str(record["cwd"]) for record in Reader().records(file) if record.get("cwd")), "")
    return ""


def _rollout_start(workspace: Workspace, path: str) -> tuple[str, bool]:
    """The folder that the session started in, and whether it is a subagent's."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError), open(path, "rb") as file:
        meta = json.loads(next((line for line in file if line.strip()), b""))["payload"]
        if os.path.isabs(meta["cwd"]):
            return workspace.real(meta["cwd"]), isinstance(meta.get("source"), dict)
    return "", False


def _tree_of(workspace: Workspace, folder: str, trees: list[str]) -> str:
    """A slug is shared by `shop/api` and `shop-api`, so the folder that a session started in decides."""
    if not os.path.isabs(folder) or "\0" in folder:
        return ""
    tree = next((each for each in trees if disk.within(folder, each)), "")
    if not tree or disk.below(workspace.work_tree(folder) or tree, tree):  # another repository, inside ours
        return ""
    removed = re.match(r"/(?:\.claude/|\.)worktrees/[^/]+", folder[len(tree) :])
    return tree + removed[0] if removed else tree
