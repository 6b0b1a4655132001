"""What is at a path, as the journal records it. `state` is one of the words below, a link's target or a content's hash.

A file also has a `mode`. One that git holds has the `root` and `commit` to find it in, and its `size` on the disk.
"""

from __future__ import annotations

import time

from harness.base import disk
from harness.undo.contents import LINK_MARK, state_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from posix import stat_result

    from harness.undo.snapshot_store import Record

ABSENT, FOLDER, IN_GIT, UNSAVED = "", "folder", "in git", "unsaved"
MODE_BITS = 0o7777
DOUBTFUL = "~"  # starts the stamp of a file that could change again and keep its times


def absent() -> Record:
    return {"state": ABSENT}


def folder(mode: int) -> Record:
    return {"state": FOLDER, "mode": mode & MODE_BITS}


def is_stored(state: Record) -> bool:
    """Whether the content is one of our copies."""
    return "secret" in state


def is_copy(state: Record) -> bool:
    """Whether it can be put back without git: one of our copies, or a link."""
    return is_stored(state) or bool(state["state"].startswith(LINK_MARK))


def is_unsaved(state: Record) -> bool:
    return bool(state["state"] == UNSAVED)


def is_file(state: Record) -> bool:
    """Whether it is a file or a link."""
    return state["state"] not in (ABSENT, FOLDER)


def is_same(one: Record, other: Record) -> bool:
    """Whether two states are known to be equal. A copy of ours and a file in git may be equal all the same."""
    if UNSAVED in (one["state"], other["state"]):
        return "stamp" in one and one["stamp"].lstrip(DOUBTFUL) == other.get("stamp", "").lstrip(DOUBTFUL)
    return all(one.get(key) == other.get(key) for key in ("state", "mode", "commit"))


def stamp(found: stat_result | None) -> str:
    """A text that differs after any change to a file or to a folder's names. No program can set its time back."""
    if not found:
        return "none"
    doubt = DOUBTFUL if time.time_ns() - found.st_ctime_ns < disk.tick_after(found.st_ctime_ns) else ""
    return f"{doubt}{found.st_ctime_ns} {found.st_ino} {found.st_size}"


def inode_and_size(file_stamp: str) -> str:
    """The part of a stamp that a rename leaves as it is."""
    return file_stamp.partition(" ")[2]


def is_unchanged(old_stamp: str, new_stamp: str) -> bool:
    return old_stamp == new_stamp and DOUBTFUL not in old_stamp


def kind_of(found: stat_result | None) -> int:
    return found.st_mode & disk.TYPE_BITS if found else 0


def without_stamp(state: Record) -> Record:
    """The state as it is logged. Only a file that was not saved needs its stamp, having nothing else to be known by."""
    return {key: value for key, value in state.items() if key != "stamp" or state["state"] == UNSAVED}


def differs_from_disk(path: str, state: Record) -> bool:
    """Whether a copy of ours, or a link, is no longer what is at `path`."""
    found = disk.status(path)
    if is_unchanged(state.get("stamp", ""), stamp(found)):
        return False
    mode = found.st_mode & MODE_BITS if found else 0
    return bool(state_of(path) != state["state"] or state.get("mode", mode) != mode)
