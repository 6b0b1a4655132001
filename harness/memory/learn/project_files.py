"""Whether what an entry names still exists: in any work tree, or on the unmerged branch where it was seen."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from harness.base import disk
from harness.workspace import Workspace
from harness.workspace.git_commands import worktrees

# A file that pulls in others may get its targets from them.
INCLUDES = re.compile(r"(?m)^(?:-?include|import|mod)\b|^%")


class ProjectFiles:
    def __init__(self, workspace: Workspace, root: str) -> None:
        self.root = root
        self.repository = workspace.repository(root)

    def holds(self, needs: Sequence[Sequence[str]], branch: str) -> bool:
        return all(self._on_disk(path, word) or self._on_branch(path, word, branch) for path, word in needs)

    def _on_disk(self, path: str, word: str) -> bool:
        files = (f"{tree}/{path}" for tree in self._trees())
        return any(disk.kind(file) and (not word or _names(disk.read_text(file), word)) for file in files)

    def _trees(self) -> Iterator[str]:
        yield self.root  # which usually has it, so that git is not asked
        if self.repository:
            yield from (tree.path for tree in worktrees(self.repository))

    def _on_branch(self, path: str, word: str, branch: str) -> bool:
        ref, repository = f"refs/heads/{branch}", self.repository
        if (
            not repository
            or ref not in repository.line("for-each-ref", "--no-merged=HEAD", "--format=%(refname)").split()
        ):
            return False
        content = repository.git("cat-file", "-p", f"{ref}:{path}")
        return content is not None and (not word or _names(content, word))


def _names(content: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", content) or INCLUDES.search(content))
