"""Past tool calls, and the workspace as far as a transcript says how it stood."""

from __future__ import annotations

import os
import re
from typing import Any, Callable, Iterator

from harness import LimitError
from harness.base import disk
from harness.clients.transcript import Call, Origin, Reader
from harness.clients.transcript_files import Transcript
from harness.config import Config
from harness.workspace import Workspace
from harness.workspace.repository import Checkout, Repository

DETACHED = "HEAD"  # the client's word for no branch
LAG_SECONDS = 5
WORKTREE = re.compile(r".*/(?:\.claude/|\.)worktrees/[^/]+")


class Calls:
    """Each call once, though a forked session copies them, with the folder that its session worked on."""

    def __init__(self, files: list[Transcript], since: float, progress: Callable[[int, int], None]) -> None:
        self.files, self.since, self.progress = files, since, progress
        self.done, self.total = 0, sum(file.size for file in files)
        self.reader = Reader(self._advance)

    def _advance(self, size: int) -> None:
        self.done += size
        self.progress(self.done, self.total)

    def __iter__(self) -> Iterator[tuple[Call, str]]:
        seen = set()
        for file in self.files:
            root = file.root if file.root.startswith("/") and "\0" not in file.root else ""
            try:
                for item in self.reader.read(file.path):
                    if not item.at.cwd.startswith("/") or "\0" in item.at.cwd:
                        self.reader.skipped.update(["bad"] if isinstance(item, Call) else [])
                        continue
                    root = root or item.at.cwd
                    if isinstance(item, Call) and item.at.time >= self.since and str(item.id) not in seen:
                        seen.add(str(item.id))
                        yield item, root
            except OSError:  # the client deletes old ones
                self.reader.skipped["unreadable file"] += 1


def on_their_branches(calls: Calls, today: Workspace) -> Iterator[tuple[Call, str]]:
    """The client notices a switch late: what comes right after one is still recorded with the old branch."""
    switch: Origin | None = None  # the latest, as it was recorded
    branch, is_next = "", False
    for call, root in calls:
        recorded = call.at
        is_soon = switch and (is_next or recorded.time - switch.time < LAG_SECONDS)
        if switch and is_soon and (recorded.session, recorded.branch) == (switch.session, switch.branch):
            call = call._replace(at=recorded._replace(branch=branch))
        yield call, root
        is_next = False
        if new := _switched_to(call, root, today):
            switch, branch, is_next = recorded, new, True


def as_it_went(call: Call) -> dict[str, Any]:
    """The input. Under `set -e` the guard takes a switch to work, as it did, whichever branches exist today."""
    return {**call.input, "command": f"set -e\n{call.input['command']}"} if _may_have_switched(call) else call.input


def _may_have_switched(call: Call) -> bool:
    command = str(call.input.get("command"))
    return call.tool == "Bash" and call.outcome == "ok" and ("switch" in command or "checkout" in command)


def _switched_to(call: Call, root: str, today: Workspace) -> str:
    if not _may_have_switched(call):
        return ""
    from harness.guard.effects import command_effects

    command = as_it_went(call)["command"]
    workspace = PastWorkspace(today, call.at, root)
    try:
        effects = command_effects(command + "\nls", workspace)  # a last step, to see where it ends up
    except (LimitError, RecursionError):
        return ""
    checkout = effects[-1].site.switched.get(workspace.tree) if effects else None
    return (checkout.branch or DETACHED) if checkout else ""


class PastWorkspace(Workspace):
    """Today's disk and config, with the session's work tree back on the branch of the call, even if either is gone."""

    def __init__(self, today: Workspace, at: Origin, root: str) -> None:
        self.today = today
        self.branch = at.branch
        # The disk stands still, so each call takes over git's answers from the last, unless git hung there.
        last = today.answers.get(PastWorkspace)
        self._git_answers: dict[str, Any] = last._git_answers if last and not last.git_timeouts else {}
        self._past: dict[str, Repository | None] = {}
        other_home = re.match(r"/(?:Users|home)/[^/]+", root)  # a transcript from another machine
        home = other_home[0] if other_home and not os.path.isdir(other_home[0]) else today.home
        super().__init__(at.cwd, {**today.env, "HOME": home, "CLAUDE_PROJECT_DIR": root})
        today.answers[PastWorkspace] = self
        root = self.real(root)
        self.is_gone = not disk.kind(root)
        self.tree = root if self.is_gone else today.work_tree(root)

    def config(self, root: str = "") -> Config:
        return self.today.config(root or self.session_root)

    def repository(self, path: str) -> Repository | None:
        if path not in self._past:
            found = super().repository(path)
            if path == self.tree and self.branch:
                found = _OnBranch(self, path, found, self.branch)
            elif WORKTREE.fullmatch(path) and not disk.kind(path) and disk.within(self.cwd, path):
                found = _OnBranch(self, path, found, "worktree-" + disk.name(path))  # its branch was not recorded
            if found:
                found._answers = self._git_answers.setdefault(found.root, {})
            self._past[path] = found
        return self._past[path]


class _OnBranch(Repository):
    def __init__(self, workspace: Workspace, root: str, now: Repository | None, branch: str) -> None:
        is_there = now is not None and now.root == root
        super().__init__(workspace, root, now.git_dir if now else root + "/.git", "")
        self._reftable = bool(now and now._reftable)
        branch = "" if branch == DETACHED else branch
        is_current = is_there and now is not None and now.checkout().branch == branch
        ref = f"refs/heads/{branch}"
        self._checkout = Checkout(self.root, branch, ref if not is_current and self.has_ref(ref) else "HEAD", self)
