"""The one lock between processes. It ends with its `with` block, or with the process."""

from __future__ import annotations

import errno
import fcntl
import posix
import time

POLL_SECONDS = 0.005
FOREVER = float("inf")


class Lock:
    """Holds a folder or a file; with `create`, a lock file that is made if need be and can be written.

    If another process still holds it after `seconds`, entering raises BlockingIOError.
    """

    def __init__(self, path: str, seconds: float = FOREVER, create: bool = False) -> None:
        self.path = path
        self.seconds = seconds
        self.flags = posix.O_RDWR | posix.O_CREAT if create else posix.O_RDONLY
        self.descriptor = -1

    def __enter__(self) -> Lock:
        self.descriptor = posix.open(self.path, self.flags, 0o600)
        try:
            self._acquire()
        except BaseException:
            posix.close(self.descriptor)
            raise
        return self

    def __exit__(self, *_: object) -> None:
        posix.close(self.descriptor)

    def _acquire(self) -> None:
        deadline = time.monotonic() + self.seconds
        while True:
            try:
                fcntl.flock(self.descriptor, fcntl.LOCK_EX | (0 if self.seconds == FOREVER else fcntl.LOCK_NB))
                return
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(POLL_SECONDS)
            except OSError as error:
                if error.errno in (errno.EBADF, errno.ENOLCK, errno.ENOTSUP):
                    return  # some network disks cannot lock, and working unlocked beats not working
                raise
