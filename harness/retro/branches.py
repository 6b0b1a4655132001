"""Which branches have landed, and which work trees hold them."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from harness.git import CommandError, Git
from harness.workspace import history
from harness.workspace.repository import Repository

HEADS, REMOTES = "refs/heads/", "refs/remotes/"


class Worktree(NamedTuple):
    path: str
    ref: str  # empty for a detached HEAD
    commit: str
    locked: bool


class Project(Repository):
    """A repository that waits for git: an answer cut off at the guard's time limit could read as "merged"."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.workspace, repository.root, repository.git_dir, repository._head)

    def git(self, *args: str, stdin: str = "") -> str | None:
        key = (stdin, *args)
        if key not in self._answers:
            try:
                output = Git(Path(self.root), "core.fsmonitor=false").raw(*args, stdin=os.fsencode(stdin))
                self._answers[key] = os.fsdecode(output)
            except CommandError:
                self._answers[key] = None
        return self._answers[key]

    def refs(self) -> list[str]:
        """Local and remote branches, without each remote's HEAD."""
        lines = self.line("for-each-ref", "--format=%(refname) %(symref)", HEADS, REMOTES).split("\n")
        return [line.strip() for line in lines if line and " " not in line.strip()]

    def split(self, ref: str) -> tuple[str, str]:
        """The remote, empty for a local branch, and the branch's name."""
        if ref.startswith(HEADS):
            return "", ref[len(HEADS) :]
        known = [name for name in self.remotes() if ref.startswith(f"{REMOTES}{name}/")]
        remote = max(known, key=len, default=ref.split("/")[2])
        return remote, ref[len(f"{REMOTES}{remote}/") :]

    def trunk(self) -> str:
        """The default branch: origin's copy, unless the local one has all of that. Empty if there is none."""
        for name in [*self.default_branches(), *self.protected_branches()]:
            local, remote = HEADS + name, f"{REMOTES}origin/{name}"
            if self.has_ref(remote) and not self.contains(local, remote):
                return remote
            if self.has_ref(local):
                return local
        return ""

    def contains(self, base: str, ref: str) -> bool:
        """One question for each base answers for every branch."""
        return ref in self.line("for-each-ref", "--format=%(refname)", f"--merged={base}", HEADS, REMOTES).split("\n")

    def worktrees(self) -> list[Worktree]:
        """The main checkout comes first."""
        listed, end = self.git("worktree", "list", "--porcelain", "-z"), "\0"
        if listed is None:  # git before 2.36
            listed, end = self.line("worktree", "list", "--porcelain"), "\n"
        records = [dict(line.partition(" ")[::2] for line in block.split(end)) for block in listed.split(end * 2)]
        return [
            Worktree(each["worktree"], each.get("branch", ""), each.get("HEAD", ""), "locked" in each)
            for each in records
            if "worktree" in each
        ]

    def landed(self, pulled: set[str]) -> dict[str, str]:
        """Each branch whose own work is all in a base, with that base. `pulled` have a merged pull request."""
        bases = history.bases(self)
        found = {}
        for ref in self.refs():
            remote, name = self.split(ref)
            if self.protects(name) or (remote and remote not in self.remotes()):
                continue
            # A merge that was never pushed does not make the remote's branch a leftover.
            homes = [base for base in bases if not remote or self.split(base)[0] == remote]
            base = next((base for base in homes if self.contains(base, ref) or history.is_merged(self, ref, base)), "")
            if base and self._has_work(ref, base, bases, name in pulled):
                found[ref] = base
        return found

    def _has_work(self, ref: str, base: str, bases: list[str], pulled: bool) -> bool:
        """Git calls a branch merged from the moment that it is made."""
        if not self.contains(base, ref):
            return bool(self.names("diff", "--name-only", "-z", f"{base}...{ref}", "--"))
        remote, name = self.split(ref)
        moves = self.line("reflog", "show", "--format=%gs", HEADS + name, "--").splitlines()
        if any(move.startswith(("commit", "cherry-pick", "revert", "am:")) for move in moves):
            return True
        if not remote and moves and moves[-1].startswith("branch: Created") and not moves[-1].endswith(f"/{name}"):
            return False
        return pulled or self.commit(ref) not in self.line("rev-list", "--first-parent", *bases, "--")
