"""The one atomic write: a file is filled under another name and then renamed, so a crash never leaves a part of it."""

from __future__ import annotations

import posix

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    P = TypeVar("P", bound="Pending")

SUFFIX = ".harness-tmp"  # only a killed process leaves a file of that name behind


class Pending:
    """A name in `folder` for something that is being made. Unless that is committed, the `with` block removes it.

    A `name` of the caller's, which ends in SUFFIX, lets it find what a killed run has left.
    """

    def __init__(self, folder: str, name: str = "") -> None:
        name = name or f".{posix.urandom(6).hex()}{SUFFIX}"  # not by process id: each sandbox counts from 1
        self.path = f"{folder}/{name}"
        self._is_committed = False

    def __enter__(self: P) -> P:
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()

    def commit(self, target: str) -> None:
        """Give it its real name, in place of whatever has that name now."""
        posix.rename(self.path, target)
        self._is_committed = True

    def discard(self) -> None:
        if not self._is_committed:
            disk.remove(self.path)


class Draft(Pending):
    """A new file, open for writing, with `mode` less the umask."""

    def __init__(self, folder: str, mode: int = 0o600, name: str = "") -> None:
        super().__init__(folder, name)
        self.descriptor = posix.open(self.path, posix.O_WRONLY | posix.O_CREAT | posix.O_EXCL, mode)

    def __exit__(self, *_: object) -> None:
        posix.close(self.descriptor)
        self.discard()

    def write(self, data: bytes) -> None:
        disk.write_all(self.descriptor, data)


def replace_file(path: str, data: bytes) -> None:
    """Write a private file of our own."""
    with Draft(disk.parent(path)) as draft:
        draft.write(data)
        draft.commit(path)
