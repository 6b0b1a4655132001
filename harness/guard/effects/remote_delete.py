"""Deleting on another machine, and which files there are temporary."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import Effect

TEMP_FOLDERS = ("/tmp", "/var/tmp", "/private/tmp", "/dev/shm")


class RemoteDelete(Effect):
    """A recursive or wildcard delete of `path` on the server or in the container that the site names."""

    kind = "remote-delete"

    def __init__(self, path: str) -> None:
        self.path = path


def is_in_temp_folder(path: str) -> bool:
    """Whether a path on another machine is below one of the system's temp folders."""
    return any(disk.below(disk.normal(path), folder) for folder in TEMP_FOLDERS)
