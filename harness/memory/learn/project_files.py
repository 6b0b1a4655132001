"""Whether what an entry names still exists: in any work tree, or on the unmerged branch where it was seen."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from harness.base import disk
from harness.workspace import Workspace

# A file that pulls in others may get its targets from them.
INCLUDES = re.compile(r"(?m)^(?:-?include|import|mod)\b|^%")


class ProjectFiles:
    def __init__(self, workspace: Workspace, root: str) -> None:
        self.root = root
        self.repository = repository = workspace.repository(root)
        self._git = lru_cache(maxsize=None)(lambda *args: repository.git(*args) if repository else None)

    def holds(self, needs: Sequence[Sequence[str]], branch: str) -> bool:
        return all(self._on_disk(path, word) or self._on_branch(path, word, branch) for path, word in needs)

    def _on_disk(self, path: str, word: str) -> bool:
        paths = (f"{tree}/{path}" for tree in self._trees())
        return any(disk.kind(each) and (not word or _names(disk.read_text(each), word)) for each in paths)

    def _trees(self) -> Iterator[str]:
        yield self.root  # which usually has it, so that git is not asked
        if self.repository:
            from harness.workspace.git_commands import worktrees

            yield from (tree.path for tree in worktrees(self.repository))

    def _on_branch(self, path: str, word: str, branch: str) -> bool:
        ref = f"refs/heads/{branch}"
        if ref not in (self._git("for-each-ref", "--no-merged=HEAD", "--format=%(refname)") or "").split():
            return False
        content = self._git("cat-file", "-p", f"{ref}:{path}")
        return content is not None and (not word or _names(content, word))


def _names(content: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", content) or INCLUDES.search(content))
