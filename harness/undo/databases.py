"""A SQLite database is its file and the journals beside it, which are saved and put back together.

They are copied as bytes: opening the database, even to read, would make or change files in the user's folder.
"""

from __future__ import annotations

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.undo.contents import Contents
    from harness.undo.snapshot_store import Record

MAGIC = b"SQLite format 3\0"
WAL = "-wal"
JOURNALS = (WAL, "-journal")
WAL_INDEX = "-shm"  # SQLite builds it again from the -wal file
WAL_HEADER_BYTES = 32
COPY_ATTEMPTS = 3


def is_database(path: str) -> bool:
    return disk.kind(path) == disk.FILE and disk.read_bytes(path, len(MAGIC)) == MAGIC


def with_journals(path: str) -> list[str]:
    """The path, followed by its journals if it is a database."""
    journals = [path + suffix for suffix in JOURNALS if disk.kind(path + suffix) == disk.FILE]
    return [path, *journals] if journals and is_database(path) else [path]


def grouped(paths: list[str]) -> list[list[str]]:
    """The paths as groups that are of use only when whole: a database with its journals, or any other file alone."""
    return [with_journals(path) for path in dict.fromkeys(map(_owner, paths))]


def _owner(path: str) -> str:
    """The database whose journal is at `path`; otherwise the path itself."""
    owner = owner_by_name(path)
    return owner if owner != path and path in with_journals(owner) else path


def owner_by_name(path: str) -> str:
    """The path without a journal's ending."""
    return next((path[: -len(suffix)] for suffix in JOURNALS if path.endswith(suffix)), path)


def keep_database(contents: Contents, path: str, secret: bool) -> list[Record]:
    """Store a database with its journals, and again if a writer made the copies disagree."""
    for _ in range(COPY_ATTEMPTS):
        before = _generation(path)
        entries = [contents.keep_file(path, secret)]
        entries += [contents.keep_file(journal, secret) for journal in with_journals(path)[1:]]
        if _generation(path) == before:
            break
    return entries


def _generation(path: str) -> bytes | int:
    """A value that changes when a copy in progress is spoilt.

    The -wal file only grows until it gets a new header, and till then holds every page that changes in the database.
    """
    return disk.read_bytes(path + WAL, WAL_HEADER_BYTES) or disk.modified(path)
