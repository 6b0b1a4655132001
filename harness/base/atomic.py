"""Reading and replacing a file that may be the user's. A crash leaves the old content or the new, never a part."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from harness.base.draft import Draft


def is_masked(path: Path | str) -> bool:
    """Whether /dev/null stands at `path`. On Linux, Claude Code's sandbox puts it where no file may be made."""
    return Path(path).is_char_device()


def leads_out(path: Path, folder: Path | str) -> bool:
    """Whether a link on the way would take a write to `path` out of the folder."""
    return Path(folder).resolve() not in path.resolve().parents


def read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def write_atomic(path: Path, data: bytes, mode: int | None = None, flush: bool = True) -> None:
    """Replace the file that `path` leads to, through any symlink. It keeps its owner and, by default, its mode.

    Without `flush`, a power cut soon after may leave the file empty.
    """
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    old = target.stat() if target.exists() else None
    if mode is None and old:
        mode = old.st_mode & 0o7777
    # Private until its mode is set: the content may be secret.
    with Draft(str(target.parent), 0o666 if mode is None else 0o600) as draft:
        if old:
            with suppress(OSError):  # only root may give a file away
                os.fchown(draft.descriptor, old.st_uid, old.st_gid)
        if mode is not None:
            os.fchmod(draft.descriptor, mode)
        draft.write(data)
        if flush:
            os.fsync(draft.descriptor)
        draft.commit(str(target))
