"""Past tool calls, and the workspace as far as a transcript says how it stood."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator

from harness.base import disk
from harness.clients.event import PROJECT_VARIABLE, is_folder_name, workspace_in
from harness.clients.transcript import Call, Reader, advancing
from harness.clients.transcript_files import WORKTREE, Transcript
from harness.guard.transcript_redactor import TranscriptRedactor
from harness.workspace import Workspace

DETACHED = "HEAD"  # the client's word for no branch
# In place of a branch. Git allows no such names.
UNRECORDED = "(not recorded)"
SEEMS_DETACHED = "(seems detached)"  # the client says the same of a rebase, and of a folder that is no repository


class Calls:
    """Each call once, though a forked session copies them, with the folder that its session worked on.

    The calls are as they were made. `redactor` has learnt from the prompts before them.
    """

    def __init__(self, workspace: Workspace, files: list[Transcript], progress: Callable[[int, int], None]) -> None:
        self.redactor = TranscriptRedactor(workspace)
        self.files = files
        self.reader = Reader(advancing(progress, sum(file.size for file in files)), hooks=True)

    def __iter__(self) -> Iterator[tuple[Call, str]]:
        seen = set()
        for file in self.files:
            try:
                for call, root in self._calls_in(file):
                    if str(call.id) not in seen:
                        seen.add(str(call.id))
                        yield call, root
            except OSError:  # the client deletes old ones
                self.reader.skipped["unreadable file"] += 1

    def _calls_in(self, file: Transcript) -> Iterator[tuple[Call, str]]:
        root = file.root if is_folder_name(file.root) else ""
        for item in self.redactor.watch(self.reader.read(file.path)):
            if is_folder_name(item.at.cwd):
                root = root or item.at.cwd
                if isinstance(item, Call):
                    yield item, root
            elif isinstance(item, Call):
                self.reader.skipped["bad"] += 1


class Past:
    """Today's disk and config, with a session's work trees back on the branches of a call, even if either is gone."""

    def __init__(self, today: Workspace) -> None:
        self.today = self.latest = today

    def tree_at(self, folder: str) -> str:
        """The work tree of a session that started in the folder; the folder itself if that is gone."""
        folder = self.today.real(folder)
        return self.today.work_tree(folder) if disk.kind(folder) else folder

    def workspace_of(self, call: Call, root: str, branches: dict[str, str]) -> Workspace:
        """Where the call was made. `branches` has the branch of each work tree for which that is known."""
        other_home = re.match(r"/(?:Users|home)/[^/]+", root)  # a transcript from another machine
        home = other_home[0] if other_home and not os.path.isdir(other_home[0]) else self.today.home
        workspace = workspace_in(call.at.cwd, {**self.today.env, "HOME": home, PROJECT_VARIABLE: root})
        workspace.continue_from(self.latest)
        self.latest = workspace
        assumed = {**dict.fromkeys(_gone_worktrees(call, workspace), UNRECORDED), **branches}
        for folder in sorted(assumed, key=len):
            workspace.assume_branch(folder, "" if assumed[folder] in (DETACHED, SEEMS_DETACHED) else assumed[folder])
        return workspace


def _gone_worktrees(call: Call, workspace: Workspace) -> Iterator[str]:
    """The removed worktrees that the call is in or names. Their files would be taken for the outer work tree's."""
    words = re.split(r"""[\s"'=;&|<>()]+""", call.command) if "worktrees/" in call.command else []
    for word in filter(is_folder_name, [disk.join(call.at.cwd, word) for word in (".", call.place, *words)]):
        folders = [workspace.real(word[: found.end()]) for found in WORKTREE.finditer(word)]
        yield from (folder for folder in folders if not disk.kind(folder))
