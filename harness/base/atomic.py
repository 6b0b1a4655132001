"""Writing files so that a crash leaves the old content or the new, never a part. Not for the per-call path."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import UserError

# Ends the name of a write in progress. Only a killed process leaves one behind.
TEMP_SUFFIX = ".harness-tmp"


def is_masked(path: Path | str) -> bool:
    """Whether /dev/null stands at `path`. On Linux, Claude Code's sandbox puts it where no file may be made."""
    return Path(path).is_char_device()


def read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_as_saved(path: Path) -> str:
    """Empty for no file."""
    return as_saved(read_if_present(path) or b"", path)


def as_saved(data: bytes, path: Path | str) -> str:
    """The text with its BOM and line ends; bytes that are not UTF-8 survive the round trip."""
    if b"\0" in data:
        raise UserError(f"{path} is not UTF-8 text (it may be UTF-16). Save it as UTF-8, then try again.")
    return data.decode("utf-8", "surrogateescape")


@contextmanager
def locked(path: Path | str, wait: bool = True, create: bool = False) -> Iterator[None]:
    """Hold a folder or a lock file. The lock dies with the process. Without `wait`, a held one is a BlockingIOError."""
    import fcntl

    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT if create else os.O_RDONLY, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def write_atomic(path: Path, data: bytes, mode: int | None = None) -> None:
    """Replace the file that `path` leads to, through any symlink. It keeps its owner and, by default, its mode."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    old = target.stat() if target.exists() else None
    if mode is None and old:
        mode = old.st_mode & 0o7777
    temp = target.with_name(f".{os.urandom(6).hex()}{TEMP_SUFFIX}")
    # Private until its mode is set: the content may be secret.
    descriptor = os.open(temp, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if mode is None else 0o600)
    try:
        with open(descriptor, "wb") as file:
            if old:
                with suppress(OSError):  # only root may give a file away
                    os.fchown(descriptor, old.st_uid, old.st_gid)
            if mode is not None:
                os.fchmod(descriptor, mode)
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(temp, target)
    finally:
        temp.unlink(missing_ok=True)
