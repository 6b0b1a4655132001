"""A small folder held in memory, so that putting it back touches only what changed."""

from __future__ import annotations

import os
import shutil
import stat
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    mode: int
    content: bytes = b""  # of a file, or where a link points
    modified: int = 0  # files only, in nanoseconds: the age of `.bounded` decides a verdict


def snapshot(root: str | Path) -> dict[str, Entry]:
    """Every folder, file and link under `root` by absolute path, a folder before its contents."""
    found = {}
    for item in list(os.scandir(root)):
        status = item.stat(follow_symlinks=False)
        if item.is_symlink():
            found[item.path] = Entry(status.st_mode, os.fsencode(os.readlink(item.path)))
        elif item.is_dir():
            found[item.path] = Entry(status.st_mode)
            found.update(snapshot(item.path))
        elif item.is_file():
            with open(item.path, "rb", buffering=0) as file:
                found[item.path] = Entry(status.st_mode, file.read(), status.st_mtime_ns)
    return found


def restore(root: Path, saved: dict[str, Entry]) -> None:
    for path, entry in snapshot(root).items():
        if entry != saved.get(path) and os.path.lexists(path):
            shutil.rmtree(path) if stat.S_ISDIR(entry.mode) else os.unlink(path)
    for path, entry in saved.items():
        if not os.path.lexists(path):
            _create(path, entry)


def _create(path: str, entry: Entry) -> None:
    if stat.S_ISLNK(entry.mode):
        os.symlink(entry.content, path)
        return
    if stat.S_ISDIR(entry.mode):
        os.mkdir(path)
    else:
        Path(path).write_bytes(entry.content)
        os.utime(path, ns=(entry.modified, entry.modified))
    os.chmod(path, stat.S_IMODE(entry.mode))
