"""The files that another revision would put in the work tree, over whatever has their names now."""

from __future__ import annotations

from harness.base import disk
from harness.workspace.git import raw_changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace.repository import Repository

RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules")


def not_in_index(repository: Repository, revision: str, specs: list[str]) -> dict[str, str]:
    """The blobs of `revision` that the index has no entry for, by path."""
    return _blobs(repository, "diff-index", "--cached", "-R", *RAW, "--diff-filter=A", revision, "--", *specs)


def brought_by(repository: Repository, revisions: str) -> dict[str, str]:
    """The blobs that a range such as `HEAD...topic` adds or changes, by path."""
    return _blobs(repository, "diff", *RAW, "--diff-filter=AMT", revisions, "--")


def _blobs(repository: Repository, *command: str) -> dict[str, str]:
    return {disk.join(repository.root, change.name): change.blob for change in raw_changes(repository.git(*command))}


def in_the_way(repository: Repository, incoming: dict[str, str]) -> list[str]:
    """What git does not track and would replace with other content, to make room for the `incoming` blobs."""
    taken = {_occupant(path, repository.root) for path in incoming} - {""}
    if not taken:
        return []
    stored = repository.workspace.stored
    tracked = {stored(disk.join(repository.root, name)) for name in repository.names("ls-files", "-z")}
    untracked = sorted(path for path in taken if stored(path) not in tracked)
    unchanged = _as_they_come(repository, untracked, incoming)
    return [stored(path) for path in untracked if path not in unchanged]


def _as_they_come(repository: Repository, paths: list[str], incoming: dict[str, str]) -> set[str]:
    """The files that already have the incoming content."""
    files = [path for path in paths if disk.kind(path) == disk.FILE and "\n" not in path]
    return {path for path, blob in repository.blob_ids(files).items() if incoming.get(path) == blob}


def _occupant(path: str, root: str) -> str:
    """What is at `path`, or the file that stands where a folder above it must go; empty if there is room."""
    if disk.kind(path):
        return path
    while disk.below(path, root) and not disk.kind(path):
        path = disk.parent(path)
    return "" if disk.kind(path) == disk.FOLDER else path
