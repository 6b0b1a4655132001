"""The one atomic write: a file is filled under another name and then renamed, so a crash never leaves a part of it."""

from __future__ import annotations

import posix

from harness.base import disk

SUFFIX = ".harness-tmp"  # only a killed process leaves a file of that name behind


class Draft:
    """A new file in `folder`, with `mode` less the umask. Unless it is committed, the `with` block removes it."""

    def __init__(self, folder: str, mode: int = 0o600) -> None:
        self.path = f"{folder}/.{posix.urandom(6).hex()}{SUFFIX}"  # not by process id: each sandbox counts from 1
        self.descriptor = posix.open(self.path, posix.O_WRONLY | posix.O_CREAT | posix.O_EXCL, mode)
        self._is_committed = False

    def __enter__(self) -> Draft:
        return self

    def __exit__(self, *_: object) -> None:
        posix.close(self.descriptor)
        if not self._is_committed:
            disk.remove(self.path)

    def write(self, data: bytes) -> None:
        disk.write_all(self.descriptor, data)

    def commit(self, target: str) -> None:
        """Give the file its real name, in place of whatever has that name now."""
        posix.rename(self.path, target)
        self._is_committed = True


def replace_file(path: str, data: bytes) -> None:
    """Write a private file of our own."""
    with Draft(disk.parent(path)) as draft:
        draft.write(data)
        draft.commit(path)
