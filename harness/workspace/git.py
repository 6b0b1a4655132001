"""Run git to ask it something. Without `subprocess`, whose import takes longer than git's answer."""

from __future__ import annotations

import posix
import select
import time

from harness import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

TIMEOUT_SECONDS = 2.0
SIGKILL = 9
# Asking must change nothing and run nothing: `git status` would otherwise rewrite the index and start a monitor.
QUIET = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")


def run_git(workspace: Workspace, folder: str, args: tuple[str, ...], stdin: str = "") -> str | None:
    """Git's output, or None if it fails, is missing or hangs. After one hang it is not asked again."""
    search = workspace.env.get("PATH", "/usr/bin:/bin")
    candidates = (f"{each}/git" for each in search.split(":") if each.startswith("/"))
    git = next((path for path in candidates if posix.access(path, posix.X_OK)), None)
    if git is None or workspace.git_hangs:
        return None
    # No inherited GIT_* variable: GIT_DIR would have git answer for another repository.
    env = {"HOME": workspace.home, "PATH": search, "LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
    if workspace.env.get("XDG_CONFIG_HOME"):
        env["XDG_CONFIG_HOME"] = workspace.env["XDG_CONFIG_HOME"]
    their_input, feed = posix.pipe()
    answer, their_output = posix.pipe()
    wiring = [
        (posix.POSIX_SPAWN_DUP2, their_input, 0),
        (posix.POSIX_SPAWN_DUP2, their_output, 1),
        (posix.POSIX_SPAWN_OPEN, 2, "/dev/null", posix.O_WRONLY, 0),
    ]
    try:
        process = posix.posix_spawn(git, [git, "-C", folder, *QUIET, *args], env, file_actions=wiring)
    except (OSError, ValueError):
        process = 0
    posix.close(their_input)
    posix.close(their_output)
    output = None
    try:
        output = _exchange(feed, stdin.encode("utf-8", "surrogateescape"), answer)
    finally:
        if process and output is None:
            workspace.git_hangs = True
            posix.kill(process, SIGKILL)
        failed = posix.waitpid(process, 0)[1] if process else 1
    return None if failed or output is None else output.decode("utf-8", "surrogateescape")


def _exchange(feed: int, data: bytes, answer: int) -> bytes | None:
    """Write and read at once, since either pipe may fill up. Closes both; None after the timeout."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    rest, feeding, chunks = memoryview(data), [feed], []
    try:
        while (left := deadline - time.monotonic()) > 0:
            readable, writable, _ = select.select([answer], feeding, [], left)
            if writable:
                try:
                    disk.write_all(feed, bytes(rest[: select.PIPE_BUF]))
                    rest = rest[select.PIPE_BUF :]
                except BrokenPipeError:
                    rest = rest[:0]
                if not rest:
                    posix.close(feeding.pop())
            if readable:
                chunks.append(posix.read(answer, 1 << 16))
                if not chunks[-1]:
                    return b"".join(chunks)
        return None
    finally:
        for descriptor in (answer, *feeding):
            posix.close(descriptor)
