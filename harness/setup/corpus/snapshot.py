"""A small folder held in memory, so that putting it back touches only what changed."""

from __future__ import annotations

import os
import shutil
import stat
import time
from pathlib import Path
from typing import Dict, NamedTuple

SETTLED_NS = 2_000_000_000  # the coarsest clock that a disk dates its files by


class Entry(NamedTuple):
    mode: int
    content: bytes = b""  # of a file, or where a link points
    modified: int = 0  # files only, in nanoseconds: the age of `.bounded` decides a verdict


class Reading(NamedTuple):
    stamp: tuple[int, int]  # inode and time of change; any write, chmod or new name in a folder makes another
    entry: Entry | None  # None for a FIFO, a socket or a device
    contents: list[str]  # the paths in a folder


Known = Dict[str, Reading]  # what has been read so far, by path


def snapshot(root: str | Path, known: Known | None = None) -> dict[str, Entry]:
    """Every folder, file and link under `root` by absolute path, a folder before its contents."""
    known = {} if known is None else known
    found, pending = {}, _paths_in(root)
    while pending:
        path = pending.pop()
        status, reading = os.lstat(path), known.get(path)
        if not reading or reading.stamp != (status.st_ino, status.st_ctime_ns):
            is_settled = time.time_ns() - status.st_ctime_ns > SETTLED_NS
            reading = _read(path, status)
            if is_settled:  # or a second write in the same tick of the clock would go unseen
                known[path] = reading
        if reading.entry:
            found[path] = reading.entry
        pending += reading.contents
    return found


def _paths_in(folder: str | Path) -> list[str]:
    return [f"{folder}/{name}" for name in os.listdir(folder)]


def _read(path: str, status: os.stat_result) -> Reading:
    stamp, mode = (status.st_ino, status.st_ctime_ns), status.st_mode
    if stat.S_ISDIR(mode):
        return Reading(stamp, Entry(mode), _paths_in(path))
    if stat.S_ISLNK(mode):
        return Reading(stamp, Entry(mode, os.fsencode(os.readlink(path))), [])
    if not stat.S_ISREG(mode):
        return Reading(stamp, None, [])
    with open(path, "rb", buffering=0) as file:
        return Reading(stamp, Entry(mode, file.read(), status.st_mtime_ns), [])


def restore(root: Path, saved: dict[str, Entry], known: Known | None = None) -> None:
    now = snapshot(root, known)
    if now == saved:
        return
    changed = [path for path, entry in now.items() if entry != saved.get(path)]
    for path in changed:
        if os.path.lexists(path):
            shutil.rmtree(path) if stat.S_ISDIR(now[path].mode) else os.unlink(path)
    folders = tuple(path + "/" for path in changed if path in saved and stat.S_ISDIR(now[path].mode))
    for path, entry in saved.items():
        if now.get(path) != entry or path.startswith(folders):  # a folder took its contents with it
            Path(path).unlink(missing_ok=True)  # a FIFO or a socket, which no snapshot lists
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
