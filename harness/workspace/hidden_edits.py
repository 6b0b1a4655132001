"""Edits that `git status` leaves out, to files marked assume-unchanged or skip-worktree."""

from __future__ import annotations

from harness.base import disk
from harness.workspace.git import index_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace.repository import Repository

# The tags of `git ls-files -v`. A discard overwrites an assume-unchanged file, and spares a skip-worktree one.
ASSUMED, MARKED = ("h",), ("h", "S", "s")


def hidden_edits(repository: Repository, specs: list[str], tags: tuple[str, ...]) -> list[str]:
    """The files with one of these tags whose content is not what the index has."""
    entries = repository.names("ls-files", "-v", "-s", "-z", "--", *specs)
    blobs = {}
    for name, (_, blob) in index_files("".join([entry[2:] + "\0" for entry in entries if entry[0] in tags])).items():
        path = repository.workspace.stored(disk.join(repository.root, name))
        if disk.kind(path) == disk.FILE and "\n" not in path:
            blobs[path] = blob
    current = repository.blob_ids(list(blobs))
    return [path for path, blob in blobs.items() if current.get(path) != blob]
