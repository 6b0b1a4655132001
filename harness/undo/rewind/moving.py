"""Carry out a move of a repository: its objects, refs, HEAD, stashes and index. It runs no hook."""

from __future__ import annotations

import os
from itertools import takewhile
from pathlib import Path

from harness import UserError
from harness.base import disk
from harness.base.processes import ProgramError
from harness.undo.journal.git_state import INTENT_TO_ADD, LIST_STASHES, blobs_in
from harness.undo.rewind.sources import Sources, as_lines, missing_from, object_format, quiet_git, targets_of
from harness.undo.snapshot_store import Record
from harness.workspace.git import index_rows, tree_files
from harness.workspace.git_commands import Git
from harness.workspace.projects import CREATED_WITH_REPOSITORY

REASON = "harness rewind"


class Mover:
    def __init__(self, sources: Sources, root: str, move: Record) -> None:
        self.sources = sources
        self.root = root
        self.move = move
        self.git = quiet_git(root)
        self.is_lost = sources.is_lost(root)
        self.is_revived = self.is_lost or not (disk.kind(move["git_dir"] + "/HEAD") and disk.kind(root + "/.git"))
        self.pack = b""
        self.remote_refs: list[list[str]] = []  # each name and commit, and for a remote's HEAD what it points at

    def prepare(self) -> None:
        """Check that the move can be made, and gather the objects that the repository lacks. It changes nothing."""
        show = self.sources.archive.workspace.show
        for lock in (self.move["git_dir"] + "/index.lock", self.move["git_dir"] + "/HEAD.lock"):
            if disk.kind(lock):
                raise UserError(f"git is at work, or left {show(lock)} behind, so nothing was changed.")
        source, tips = self.sources.git(self.root), as_lines(self._tips())
        if not self.is_revived and _is_complete(self.git, tips):
            return
        if self.is_lost:
            listed = source("for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/remotes")
            self.remote_refs = [line.split() for line in listed.splitlines()]
            tips += as_lines(ref[1] for ref in self.remote_refs)
        try:
            objects = source.raw(
                "rev-list", "--objects", "--stdin", *([] if self.is_lost else ["--not", "--all"]), stdin=tips
            )
            self.pack = source.raw("pack-objects", "-q", "--stdout", stdin=objects) if objects else b""
        except ProgramError:
            lacking = " ".join(["Some commits of it are neither kept nor on a remote.", *self.sources.notes])
            raise UserError(
                f"the repository in {show(self.root)} cannot be brought back, so nothing was changed. {lacking}\n"
                f"To bring back only its files, add --path {self.sources.archive.workspace.quote(self.root)}"
            ) from None

    def _tips(self) -> set[str]:
        blobs = [blob for _, rows in self.move["staged"].values() for blob in blobs_in(rows or [])]
        return {*targets_of(self.move), *self._present(blobs)}

    def _present(self, blobs: list[str]) -> set[str]:
        """Those of the staged contents that can be had. A secret's is not kept."""
        present = set(blobs) - missing_from(self.sources.git(self.root), blobs)
        for pair in self.move["staged"].values():
            pair[1] = pair[1] if present.issuperset(blobs_in(pair[1] or [])) else None
        return present

    def found(self) -> None:
        """Make the repository's own folder, if that is gone. Its config and hooks then come back as files."""
        common_dir = self.move["common_dir"]
        if not disk.kind(common_dir + "/HEAD"):
            os.makedirs(common_dir, exist_ok=True)
            Git(common_dir)("init", "-q", "--bare", *object_format(self.sources.gone[self.root]))
            Git(common_dir)("config", "--file", "config", "core.bare", "false")

    def finish(self) -> None:
        """Move all, once the files are in place."""
        git, move = self.git, self.move
        if not disk.kind(move["git_dir"] + "/HEAD"):  # a linked worktree
            Path(move["git_dir"], "HEAD").write_text("ref: refs/heads/none\n")
        if self.pack:
            git("index-pack", "--stdin", stdin=self.pack)
        # In this order, the next rewind can finish one that was killed: once HEAD is back, a stale index looks staged.
        if self.is_revived or move["staged"] or move["commit"][0] != move["commit"][1]:
            self._set_index()
        self._set_head(move["head"][1])
        self._set_refs()
        self._set_stashes(move["stashes"][1])
        if self.is_lost:
            self._give_identity_back()

    def _give_identity_back(self) -> None:
        """Make it the repository that it was to the kit, so that it has its memory and its grants again."""
        moment, common_dir = int(self.sources.gone[self.root]["identity"]), self.move["common_dir"]
        Path(common_dir, CREATED_WITH_REPOSITORY[0]).touch()
        for path in filter(disk.kind, [f"{common_dir}/{name}" for name in CREATED_WITH_REPOSITORY]):
            os.utime(path, ns=(moment, moment))

    def _set_refs(self) -> None:
        targets = {name: target for name, (_, target) in self.move["refs"].items()}
        targets.update({ref[0]: ref[1] for ref in self.remote_refs if len(ref) == 2})
        deletions = "".join(f"delete {name}\n" for name, target in targets.items() if not target)
        updates = "".join(f"update {name} {target}\n" for name, target in targets.items() if target)
        for lines in filter(None, (deletions, updates)):  # in one transaction, `a/b` would be in the way of `a`
            self.git("update-ref", "-m", REASON, "--stdin", stdin=os.fsencode(lines))
        for name, _, target in [ref for ref in self.remote_refs if len(ref) == 3]:
            self.git("symbolic-ref", name, target)

    def _set_head(self, head: str) -> None:
        if head == self.move["head"][0]:
            return
        if head.startswith("refs/"):
            self.git("symbolic-ref", "-m", REASON, "HEAD", head)
        else:
            self.git("update-ref", "-m", REASON, "--no-deref", "HEAD", head)

    def _set_stashes(self, wanted: list[str]) -> None:
        if wanted == self.move["stashes"][0]:
            return
        now = self.git.ask(*LIST_STASHES).splitlines()
        shared = len([*takewhile(lambda pair: pair[0] == pair[1], zip(now[::-1], wanted[::-1]))])
        for _ in range(len(now) - shared):
            self.git("stash", "drop", "-q")
        for stash in wanted[::-1][shared:]:
            commit, _, subject = stash.partition(" ")
            self.git("update-ref", "--create-reflog", "-m", subject, "refs/stash", commit)

    def _set_index(self) -> None:
        """Give the index the new commit's rows where that differs, and the staged rows on top. The rest stays."""
        current = index_rows(self.git("ls-files", "--stage", "-z"))
        old, new = [self._committed(commit) for commit in self.move["commit"]]
        wanted = {name: new.get(name, []) for name in {*old, *new} if current.get(name) == old.get(name)}
        for name, (_, rows) in self.move["staged"].items():
            wanted[name] = new.get(name, []) if rows is None else rows
        intended = [name for name, rows in wanted.items() if rows == [INTENT_TO_ADD]]
        changed = {
            name: rows for name, rows in wanted.items() if rows != current.get(name, []) or name in self.move["staged"]
        }
        nothing = "0" * len(self.git("hash-object", "--stdin"))
        lines = [f"0 {nothing}\t{name}\0" for name in changed]
        lines += [f"{row}\t{name}\0" for name, rows in changed.items() for row in rows if row != INTENT_TO_ADD]
        self.git("update-index", "--add", "--replace", "-z", "--index-info", stdin=os.fsencode("".join(lines)))
        for name in intended:
            self.git.ask("--literal-pathspecs", "add", "--intent-to-add", "--force", "--", name)
        self.git.ask("update-index", "-q", "--unmerged", "--refresh")

    def _committed(self, commit: str) -> dict[str, list[str]]:
        """The index rows that a commit amounts to."""
        files = tree_files(self.git("ls-tree", "-r", "-z", commit)) if commit else {}
        return {name: [f"{mode} {blob} 0"] for name, (mode, blob) in files.items()}


def _is_complete(git: Git, tips: bytes) -> bool:
    try:
        git("rev-list", "--quiet", "--objects", "--missing=allow-promisor", "--stdin", "--not", "--all", stdin=tips)
    except ProgramError:
        return False
    return True
