"""A work tree, or a project folder with no repository, and the journal's questions to git about it."""

from __future__ import annotations

import time

from harness.base import disk
from harness.base.store import digest
from harness.workspace.projects import first_creation_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.undo.snapshot_store import SnapshotStore

# The user's settings must not make git blind to a change, nor have it write into the repository or run its hooks.
SETTINGS = (
    *("core.trustctime=true", "core.checkStat=default", "core.ignoreStat=false", "core.preloadIndex=true"),
    *("core.splitIndex=false", "core.untrackedCache=false", "core.hooksPath=/dev/null", "log.showSignature=false"),
)
OPTIONS = tuple([word for setting in SETTINGS for word in ("-c", setting)])


class Tree:
    """Names are relative to `root`, which is itself the empty name. Git has until `deadline` for all its answers."""

    def __init__(self, archive: SnapshotStore, root: str, deadline: float) -> None:
        self.archive = archive
        self.workspace = archive.workspace
        self.root = root
        self.deadline = deadline
        self.repository = archive.workspace.repository_rooted_at(root)
        self.key = digest(root)

    @property
    def identity(self) -> str:
        """Differs once another repository has taken this one's place; empty with none."""
        common_dir = self.repository.common_dir if self.repository else ""
        return common_dir and str(first_creation_time(common_dir))

    def path(self, name: str) -> str:
        return f"{self.root}/{name}" if name else self.root

    def git(
        self,
        *args: str,
        stdin: str = "",
        variables: dict[str, str] | None = None,
        meanwhile: Callable[[], None] | None = None,
    ) -> str | None:
        """What git prints; None if it fails or says no. Past the deadline it raises TimeoutError."""
        from harness.workspace.git import run_git

        variables = {"GIT_CEILING_DIRECTORIES": disk.parent(self.root), **(variables or {})}
        seconds = self.deadline - time.monotonic()
        return run_git(self.workspace, self.root, (*OPTIONS, *args), stdin, seconds, variables, meanwhile)

    def names(self, *args: str, stdin: str = "", variables: dict[str, str] | None = None) -> list[str]:
        """The output of a git command that was given `-z`."""
        return (self.git(*args, stdin=stdin, variables=variables) or "").split("\0")[:-1]

    def blobs(self, commits: list[str], names: list[str]) -> dict[str, set[str]]:
        """For each name, the ids of its content in those of the commits that have it."""
        asked = [(commit, name) for name in filter(fits_a_line, names) for commit in commits]
        lines = "".join([f"{commit}:{name}\n" for commit, name in asked])
        answers = (self.git("cat-file", "--batch-check=%(objectname)", stdin=lines) or "") if asked else ""
        found: dict[str, set[str]] = {name: set() for name in names}
        for (_, name), answer in zip(asked, answers.split("\n")):
            if answer.isalnum():
                found[name].add(answer)
        return found

    def held_by(self, commits: list[str], files: dict[str, str]) -> set[str]:
        """The names that one of the commits has with the content of the given file: the name's own, or a copy."""
        blobs = self.blobs(commits, list(files))
        names = [name for name, path in files.items() if blobs[name] and disk.kind(path) == disk.FILE]
        if not names:
            return set()
        from harness.workspace.git import hash_files

        hashed = hash_files(self.git, [files[name] for name in names])
        return {name for name in names if hashed.get(files[name]) in blobs[name]}


def fits_a_line(name: str) -> bool:
    return "\n" not in name and "\r" not in name


def folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def name_in(folder: str, leaf: str) -> str:
    return f"{folder}/{leaf}" if folder else leaf


def is_in_any(name: str, places: set[str]) -> bool:
    """Whether the name is one of `places`, or lies below one."""
    while name and name not in places:
        name = folder_of(name)
    return name in places
