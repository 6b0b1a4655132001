"""Past tool calls, and the workspace as far as a transcript says how it stood."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness import LimitError
from harness.base import disk
from harness.clients.call_input import with_command
from harness.clients.event import PROJECT_VARIABLE, is_folder_name
from harness.clients.transcript import Call, Origin, Reader
from harness.clients.transcript_files import WORKTREE, Transcript
from harness.guard.effects import command_effects
from harness.workspace import Workspace

DETACHED = "HEAD"  # the client's word for no branch
LAG_SECONDS = 5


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
            try:
                for call, root in self._calls_in(file):
                    if call.at.time >= self.since and str(call.id) not in seen:
                        seen.add(str(call.id))
                        yield call, root
            except OSError:  # the client deletes old ones
                self.reader.skipped["unreadable file"] += 1

    def _calls_in(self, file: Transcript) -> Iterator[tuple[Call, str]]:
        root = file.root if is_folder_name(file.root) else ""
        for item in self.reader.read(file.path):
            if is_folder_name(item.at.cwd):
                root = root or item.at.cwd
                if isinstance(item, Call):
                    yield item, root
            elif isinstance(item, Call):
                self.reader.skipped["bad"] += 1


class Scene(NamedTuple):
    """Where a past call was made. `tree` is its session's work tree, or the session's folder if that `is_gone`."""

    workspace: Workspace
    tree: str
    is_gone: bool


class Past:
    """Today's disk and config, with a session's work tree back on the branch of a call, even if either is gone."""

    def __init__(self, today: Workspace) -> None:
        self.today = self.latest = today

    def scene_of(self, at: Origin, root: str) -> Scene:
        other_home = re.match(r"/(?:Users|home)/[^/]+", root)  # a transcript from another machine
        home = other_home[0] if other_home and not os.path.isdir(other_home[0]) else self.today.home
        workspace = Workspace(at.cwd, {**self.today.env, "HOME": home, PROJECT_VARIABLE: root})
        workspace.continue_from(self.latest)
        self.latest = workspace
        root = workspace.real(root)
        is_gone = not disk.kind(root)
        tree = root if is_gone else self.today.work_tree(root)
        branches = _gone_worktrees(at.cwd)
        if tree and at.branch:
            branches[tree] = "" if at.branch == DETACHED else at.branch
        for folder in sorted(branches, key=len):
            workspace.assume_branch(folder, branches[folder])
        return Scene(workspace, tree, is_gone)


def _gone_worktrees(cwd: str) -> dict[str, str]:
    """The removed worktrees around `cwd`, each with the branch that such a one usually has: it was not recorded."""
    folders = [cwd[: found.end()] for found in WORKTREE.finditer(cwd)]
    return {folder: "worktree-" + disk.name(folder) for folder in folders if not disk.kind(folder)}


def on_their_branches(calls: Calls, past: Past) -> Iterator[tuple[Call, str]]:
    """The calls, each with its true branch. The client notices a switch late, and records the old one meanwhile."""
    switch: Origin | None = None  # the latest, as it was recorded
    branch, is_next = "", False
    for call, root in calls:
        recorded = call.at
        is_soon = switch and (is_next or recorded.time - switch.time < LAG_SECONDS)
        if switch and is_soon and (recorded.session, recorded.branch) == (switch.session, switch.branch):
            call = call._replace(at=recorded._replace(branch=branch))
        yield call, root
        is_next = False
        if new := _switched_to(call, root, past):
            switch, branch, is_next = recorded, new, True


def as_it_went(call: Call) -> Call:
    """The call to judge. Under `set -e` the guard takes a switch to work, as it did, whichever branches exist today."""
    return with_command(call, f"set -e\n{call.command}") if _may_have_switched(call) else call


def _may_have_switched(call: Call) -> bool:
    return call.is_shell and call.outcome == "ok" and ("switch" in call.command or "checkout" in call.command)


def _switched_to(call: Call, root: str, past: Past) -> str:
    """The branch to which the call switched its session's work tree; empty if it did not."""
    if not _may_have_switched(call):
        return ""
    scene = past.scene_of(call.at, root)
    try:
        effects = command_effects(as_it_went(call).command + "\nls", scene.workspace)  # a last step, to see where it is
    except (LimitError, RecursionError):
        return ""
    checkout = effects[-1].site.switched.get(scene.tree) if effects else None
    return (checkout.branch or DETACHED) if checkout else ""
