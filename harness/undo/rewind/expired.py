"""Bring back kept commits that hold a secret file whose copy has expired.

Git cannot use a commit that lacks a file's content. If the disk still has that content, the commit comes back as it
was. If not, it is made again without the file, and so are the commits that follow it.
"""

from __future__ import annotations

import os
import re

from harness.base import disk
from harness.base.processes import ProgramError
from harness.undo.journal import commits
from harness.undo.rewind.sources import Sources, as_lines, missing_from, targets_of
from harness.undo.snapshot_store import Record
from harness.workspace.git import raw_diffs, tree_files
from harness.workspace.git_commands import Git

SIGNATURE_HEADER = re.compile(rb"\ngpgsig.*(\n .*)*")
TAG_SIGNATURE = re.compile(rb"(?ms)^-----BEGIN \w+ SIGNATURE-----\n.*")


def mend(sources: Sources, root: str, move: Record) -> None:
    """Point the move, in place, at commits that are whole."""
    secrets = {blob: name for folder in sources.packs for blob, name in commits.secrets_in(folder).items()}
    if not secrets or not targets_of(move):
        return
    git = _writing_aside(sources, root)
    try:
        for name in {secrets[blob] for blob in missing_from(git, list(secrets))}:
            if disk.kind(f"{root}/{name}") == disk.FILE:
                git.ask("hash-object", "-w", "--no-filters", "--", f"{root}/{name}")
        rewriter = Rewriter(git, missing_from(git, list(secrets)))
        rewriter.rewrite(targets_of(move))
    except ProgramError:  # more than a secret is missing, which the move itself reports
        return
    if rewriter.left_out:
        _redirect(move, rewriter.new_ids)
        names = ", ".join(sorted(rewriter.left_out))
        sources.notes.append(
            f"Commits and stashes come back without {names}, and with new ids: secrets' copies expire."
        )


def _writing_aside(sources: Sources, root: str) -> Git:
    """Git that writes new objects to a scratch folder, where the move then finds them."""
    scratch = sources.scratch()
    git = sources.git(root, GIT_INDEX_FILE=sources.scratch() + "/index")
    git.variables.update(commits.also_reading([str(git.own_path("objects")), *sources.packs]))
    git.variables["GIT_OBJECT_DIRECTORY"] = scratch
    git.options += ["-c", "core.sparseCheckout=false"]
    sources.packs.append(scratch)
    return git


def _redirect(move: Record, new_ids: dict[str, str]) -> None:
    for pair in (move["head"], move["commit"], *move["refs"].values()):
        pair[1] = new_ids.get(pair[1], pair[1])
    stashes = [stash.partition(" ") for stash in move["stashes"][1]]
    move["stashes"][1] = [f"{new_ids.get(commit, commit)} {subject}" for commit, _, subject in stashes]


class Rewriter:
    """Makes commits and tags again without the `missing` blobs. Authors, dates and messages stay; signatures go."""

    def __init__(self, git: Git, missing: set[str]) -> None:
        self.git = git
        self.missing = missing
        self.new_ids: dict[str, str] = {}
        self.left_out: set[str] = set()

    def rewrite(self, tips: list[str]) -> None:
        if not self.missing:
            return
        oldest_first = ("rev-list", "--topo-order", "--reverse", "--parents", "--stdin", "--not", "--remotes")
        history = [line.split() for line in self.git(*oldest_first, stdin=as_lines(tips)).splitlines()]
        adding = self._adding([commit for commit, *_ in history])
        for commit, *parents in history:
            if commit in adding or not self.new_ids.keys().isdisjoint(parents):
                self._rewrite_commit(commit)
        for tip in tips:
            self._rewrite_tag(tip)

    def _adding(self, history: list[str]) -> set[str]:
        """The commits that have a missing blob which no parent has there."""
        options = ("--stdin", "--always", "--root", "-r", "-c", "--raw", "-z", "--no-renames", "--no-abbrev")
        diffs = zip(history, raw_diffs(self.git("diff-tree", *options, stdin=as_lines(history)))[1:])
        return {commit for commit, changes in diffs if any(change.blob in self.missing for change in changes)}

    def _rewrite_commit(self, commit: str) -> None:
        files = tree_files(self.git("ls-tree", "-r", "-z", commit))
        self.left_out.update(name for name, (_, blob) in files.items() if blob in self.missing)
        kept = [f"{mode} {blob}\t{name}\0" for name, (mode, blob) in files.items() if blob not in self.missing]
        self.git("read-tree", "--empty")
        self.git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(kept)))
        headers, _, message = self.git.raw("cat-file", "commit", commit).partition(b"\n\n")
        rest = [self._repointed(line) for line in SIGNATURE_HEADER.sub(b"", headers).split(b"\n")[1:]]
        self._write(commit, "commit", b"\n".join([b"tree " + self.git("write-tree").encode(), *rest, b"", message]))

    def _rewrite_tag(self, tip: str) -> None:
        if self.git("cat-file", "-t", tip) != "tag":
            return
        target, _, rest = self.git.raw("cat-file", "tag", tip).partition(b"\n")
        self._rewrite_tag(target.split()[1].decode())
        if self._repointed(target) != target:
            self._write(tip, "tag", self._repointed(target) + b"\n" + TAG_SIGNATURE.sub(b"", rest))

    def _repointed(self, header: bytes) -> bytes:
        key, _, value = header.partition(b" ")
        new = self.new_ids.get(os.fsdecode(value)) if key in (b"parent", b"object") else None
        return key + b" " + new.encode() if new else header

    def _write(self, old: str, kind: str, content: bytes) -> None:
        self.new_ids[old] = self.git("hash-object", "-w", "-t", kind, "--stdin", stdin=content)
