"""Work that the client must never wait for."""

from __future__ import annotations

import posix
import sys

from harness import KIT
from harness.base import disk


def detach(hook: str, env: dict[str, str], payload: bytes = b"") -> None:
    """Run a hook of ours in a session of its own, holding none of the client's streams. `payload` is small."""
    theirs, ours = posix.pipe()
    try:
        disk.write_all(ours, payload)
        wiring = [
            (posix.POSIX_SPAWN_DUP2, theirs, 0),
            (posix.POSIX_SPAWN_OPEN, 1, "/dev/null", posix.O_WRONLY, 0),
            (posix.POSIX_SPAWN_DUP2, 1, 2),
        ]
        argv = [sys.executable, "-I", "-S", "-X", "utf8", KIT + "/hooks/harness_hook.py", hook]
        try:
            posix.posix_spawn(argv[0], argv, env, file_actions=wiring, setsid=True)
        except NotImplementedError:  # Python built for an older macOS; its own process group is the next best
            posix.posix_spawn(argv[0], argv, env, file_actions=wiring, setpgroup=0)
    finally:
        posix.close(theirs)
        posix.close(ours)
