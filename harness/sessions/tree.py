"""The work tree as a save found it, and what has changed since. It only reads."""

from __future__ import annotations

from harness.base import disk
from harness.sessions.clipping import some
from harness.sessions.save_store import Save, SaveStore
from harness.workspace.repository import Repository
from harness.workspace.status import read_status

MOST_FILES = 2000


def commit_of(saves: SaveStore) -> str:
    return saves.repository.commit("HEAD") if saves.repository else ""


def uncommitted_of(saves: SaveStore) -> dict[str, str]:
    """The stamp of each file that differs from HEAD."""
    changes = read_status(saves.repository, untracked="all") if saves.repository else None
    return {change.name: _stamp(f"{saves.root}/{change.name}") for change in (changes or [])[:MOST_FILES]}


def changes_since(saves: SaveStore, save: Save) -> list[str]:
    """A line for each thing that is no longer as the save found it."""
    if _is_still_elsewhere(saves, save):
        there = changes_since(SaveStore(saves.workspace, save.root), save) or ["Nothing has changed there."]
        return [f"The work is in another work tree. Carry on there: {save.root}", *there]
    changes, commit = _moves(saves, save), commit_of(saves)
    names = {*uncommitted_of(saves), *save.uncommitted}
    files = {name for name in names if save.uncommitted.get(name) != _stamp(f"{saves.root}/{name}")}
    if saves.repository and commit != save.commit:
        old = save.commit if save.commit.isalnum() else ""
        changes.append(f"Commit: was {_short(save.commit)}, is now {_short(commit)}")
        changes += _commits_since(saves.repository, old)
        if old:
            files.update(saves.repository.names("diff-tree", "-r", "--name-only", "-z", old, "HEAD", "--"))
    if files:
        changes.append(f"Files changed: {some(sorted(files), 30)}")
    return changes


def _is_still_elsewhere(saves: SaveStore, save: Save) -> bool:
    is_elsewhere = save.root != saves.root and save.branch != saves.branch
    return is_elsewhere and saves.workspace.work_tree(save.root) == save.root


def _moves(saves: SaveStore, save: Save) -> list[str]:
    moves = []
    if save.root != saves.root:
        moves.append(f"Work tree: was {save.root}, is now {saves.root}")
    if save.branch != saves.branch:
        moves.append(f"Branch: was {save.branch or 'none'}, is now {saves.branch or 'none'}")
    return moves


def _commits_since(repository: Repository, old: str) -> list[str]:
    spans = {"New commits": f"{old}..HEAD", "Commits no longer here": f"HEAD..{old}"} if old else {"Commits": "HEAD"}
    found = {title: repository.line("log", "--format=%h %s", span, "--").splitlines() for title, span in spans.items()}
    return [f"{title} ({len(commits)}): {some(commits, 10, '; ')}" for title, commits in found.items() if commits]


def _short(commit: str) -> str:
    return commit[:10] or "none"


def _stamp(path: str) -> str:
    found = disk.status(path)
    return f"{found.st_size} {found.st_mtime_ns}" if found else "deleted"
