"""Where earlier contents come from: our copies, the repository, the commits that we kept, and at last the remote."""

from __future__ import annotations

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from harness import UserError
from harness.base import disk
from harness.base.processes import ProgramError
from harness.base.store import DATA
from harness.undo.contents import Contents
from harness.undo.expiring import must_expire
from harness.undo.journal import commits, states, upkeep
from harness.undo.journal.git_state import stash_ids
from harness.undo.journal.tree import SETTINGS
from harness.undo.snapshot_store import Record, SnapshotStore
from harness.workspace.git_commands import Git
from harness.workspace.projects import ASIDE

LOST = "lost"  # the state of a file that git should have had, and has not


def quiet_git(folder: str, *objects: str, **variables: str) -> Git:
    """Git that runs no hook, and that also finds what is in these folders of objects."""
    git = Git(folder, *SETTINGS, "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false")
    git.variables = {"GIT_CEILING_DIRECTORIES": disk.parent(folder), **variables}
    if objects:
        git.variables.update(commits.also_reading(objects))
    return git


def as_lines(ids: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in ids).encode()


def missing_from(git: Git, blobs: list[str]) -> set[str]:
    found = git("cat-file", "--batch-check=%(objectname)", stdin=as_lines(blobs)) if blobs else ""
    return set(blobs) - set(found.split("\n"))


def targets_of(move: Record) -> list[str]:
    """The commits and tags that HEAD, the refs and the stashes go to."""
    refs = [target for _, target in move["refs"].values()]
    return list(filter(None, [move["commit"][1], *refs, *stash_ids(move["stashes"][1])]))


def why_missing(contents: Contents, state: Record) -> str:
    """Why a resolved state cannot be put back; empty if it can."""
    if state.get("state") == states.UNSAVED:
        return f"it was not saved: {state['why']}"
    if state.get("state") == LOST:
        return "git no longer has it"
    if not states.is_stored(state) or disk.kind(contents.path(state)):
        return ""
    if state["secret"]:
        return "a secret's copy is kept for one day only, and not past an uninstall"
    return "its saved content is gone"


class Sources(ExitStack):
    """Brings contents into `archive`. `folders` are the projects whose copies and kept commits may be needed."""

    def __init__(self, archive: SnapshotStore, folders: set[str]) -> None:
        super().__init__()
        self.archive = archive
        projects = {folder.partition(ASIDE)[0] for folder in map(disk.name, folders)}
        related = disk.subfolders(archive.store.path(DATA))  # one is set aside when another repository takes its path
        related = [folder for folder in related if disk.name(folder).partition(ASIDE)[0] in projects]
        self.others = [SnapshotStore(archive.workspace, folder) for folder in sorted(related)]
        self.packs = [path for other in self.others for path in upkeep.object_folders(other)]
        self.gone: dict[str, Record] = {}  # by root, the first change of a repository that a call removed
        self.configs: dict[str, Record] = {}  # by path, the state of a config file that went with one
        self.notes: list[str] = []
        self._stand_ins: dict[str, str] = {}

    def scratch(self) -> str:
        return os.path.realpath(self.enter_context(tempfile.TemporaryDirectory(prefix="harness-")))

    def is_lost(self, root: str) -> bool:
        """Whether a call removed the repository, and it has not been brought back."""
        move = self.gone.get(root)
        if not move or not disk.kind(move["common_dir"] + "/HEAD"):
            return bool(move)
        return bool(move["commit"][0]) and not quiet_git(move["common_dir"]).commit_of(move["commit"][0])

    def objects(self, root: str) -> list[str]:
        """The folders that hold the objects which the repository at `root` may lack."""
        return [*self.packs, self._stand_in(root) + "/.git/objects"] if self.is_lost(root) else self.packs

    def git(self, root: str, **variables: str) -> Git:
        """Git with all that the repository at `root` had, even if it is gone."""
        if self.is_lost(root):
            return quiet_git(self._stand_in(root), *self.packs, **variables)
        if root in self.gone and not disk.kind(root + "/.git"):  # a worktree or a submodule
            variables.update(GIT_DIR=self.gone[root]["common_dir"], GIT_WORK_TREE=self.scratch())
            return quiet_git(variables["GIT_WORK_TREE"], *self.packs, **variables)
        return quiet_git(root, *self.packs, **variables)

    def _stand_in(self, root: str) -> str:
        """A new repository with what the lost one's remotes have."""
        if root not in self._stand_ins:
            folder = self._stand_ins[root] = self.scratch()
            git = quiet_git(folder)
            git("init", "-q", "--template=", *object_format(self.gone[root]))
            for name, address in self._remotes(root).items():
                self._fetch(git, root, name, address)
        return self._stand_ins[root]

    def _remotes(self, root: str) -> dict[str, str]:
        config = self.configs.get(self.gone[root]["common_dir"] + "/config")
        if not config:
            return {}
        self.adopt(config)
        ask = ("config", "--file", self.archive.contents.path(config), "-z", "--get-regexp", r"^remote\..*\.url$")
        entries = [entry.partition("\n") for entry in Git("/").ask(*ask).split("\0") if entry]
        return {key[len("remote.") : -len(".url")]: address for key, _, address in entries}

    def _fetch(self, git: Git, root: str, name: str, address: str) -> None:
        is_relative = ":" not in address and not address.startswith(("/", "~"))
        source = os.path.normpath(f"{root}/{address}") if is_relative else address
        try:
            git("remote", "add", "--", name, source)
            git("fetch", "-q", "--no-tags", "--", name)
            git.ask("remote", "set-head", "--auto", "--", name)
        except ProgramError:
            self.notes.append(f"The remote {name} could not be fetched.")

    def adopt(self, state: Record) -> None:
        for other in self.others:
            self.archive.contents.adopt(other.contents, state)

    def resolve(self, wanted: list[tuple[str, Record]]) -> None:
        """Turn each path's state, in place, into one of our copies. One that git no longer has becomes LOST."""
        in_git: dict[tuple[str, str], list[tuple[str, Record]]] = defaultdict(list)
        for path, state in wanted:
            if states.is_stored(state):
                self.adopt(state)
            elif state["state"] == states.IN_GIT:
                in_git[state["root"], state["commit"]].append((path, state))
        for (root, commit), files in in_git.items():
            folder = self._checked_out(root, commit, {disk.relative(path, root) for path, _ in files})
            for path, state in files:
                self._take(path, state, f"{folder}/{disk.relative(path, root)}")

    def _checked_out(self, root: str, commit: str, names: set[str]) -> str:
        """A folder with these files of the commit, as a checkout writes them: with their filters and line ends."""
        folder = self.scratch()
        try:
            git = self.git(root, GIT_INDEX_FILE=folder + "/index")
            git.options += ["-c", "core.sparseCheckout=false", "-c", "core.symlinks=true"]
            git("read-tree", commit)
            git("checkout-index", f"--prefix={folder}/files/", "-z", "--stdin", stdin=os.fsencode("\0".join(names)))
        except (UserError, OSError):  # each file that is missing is named
            pass
        return folder + "/files"

    def _take(self, path: str, state: Record, copy: str) -> None:
        size = state["size"]
        if disk.kind(copy) == disk.FILE and disk.size(copy) != size:
            _mend_line_ends(Path(copy), size)
        entry = self.archive.contents.keep_file(copy, must_expire(self.archive.workspace, path))
        for key in ("root", "commit", "size"):
            state.pop(key, None)
        state.update({key: entry[key] for key in ("state", "secret") if key in entry})
        state["state"] = state["state"] or LOST


def _mend_line_ends(file: Path, size: int) -> None:
    """Give a file the line ends that it had on the disk, which git's settings may have changed."""
    plain = file.read_bytes().replace(b"\r\n", b"\n")
    for data in (plain, plain.replace(b"\n", b"\r\n")):
        if len(data) == size:
            file.write_bytes(data)


def object_format(move: Record) -> list[str]:
    """The options for `git init` that make a repository for such commits."""
    return ["--object-format=sha256"] if len(move["commit"][0]) > 40 else []
