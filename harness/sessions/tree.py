"""The work tree as a save found it, and what has changed since. It only reads."""

from __future__ import annotations

from harness.base import disk
from harness.sessions.save_store import Save, SaveStore
from harness.sessions.wording import some

MOST_FILES = 2000


def commit_of(shelf: SaveStore) -> str:
    return shelf.repository.line("rev-parse", "-q", "--verify", "HEAD") if shelf.repository else ""


def uncommitted_of(shelf: SaveStore) -> dict[str, str]:
    entries = shelf.repository.names("status", "--porcelain", "-z", "--no-renames", "-uall") if shelf.repository else []
    return {entry[3:]: _stamp(f"{shelf.root}/{entry[3:]}") for entry in entries[:MOST_FILES]}


def changes_since(shelf: SaveStore, save: Save) -> list[str]:
    changes, repository = [], shelf.repository
    if save.root != shelf.root:
        changes.append(f"Work tree: was {save.root}, is now {shelf.root}")
    if save.branch != shelf.branch:
        changes.append(f"Branch: was {save.branch or 'none'}, is now {shelf.branch or 'none'}")
    commit, now = commit_of(shelf), uncommitted_of(shelf)
    files = {name for name in {*now, *save.uncommitted} if save.uncommitted.get(name) != _stamp(f"{shelf.root}/{name}")}
    if repository and commit != save.commit:
        changes.append(f"Commit: was {save.commit[:10] or 'none'}, is now {commit[:10] or 'none'}")
        old = save.commit if save.commit.isalnum() else ""
        spans = (
            {"New commits": f"{old}..HEAD", "Commits no longer here": f"HEAD..{old}"} if old else {"Commits": "HEAD"}
        )
        for title, span in spans.items():
            commits = repository.line("log", "--format=%h %s", span, "--").splitlines()
            changes += [f"{title} ({len(commits)}): {some(commits, 10, '; ')}"] * bool(commits)
        if old:
            files.update(repository.names("diff-tree", "-r", "--name-only", "-z", old, "HEAD", "--"))
    return changes + [f"Files changed: {some(sorted(files), 30)}"] * bool(files)


def _stamp(path: str) -> str:
    found = disk.status(path)
    return f"{found.st_size} {found.st_mtime_ns}" if found else "deleted"
