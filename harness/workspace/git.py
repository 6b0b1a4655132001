"""Run git to ask it something. Without `subprocess`, whose import takes longer than git's answer."""

from __future__ import annotations

import posix
import select
import time

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

# How long git gets: at first, and after one timeout. A slow filter holds up `git status`, and few other questions.
TIMEOUTS = (2.0, 0.3)
SIGKILL = 9
FATAL, USAGE_ERROR = 128, 129
# Asking must change nothing and run nothing: `git status` would otherwise rewrite the index and start a monitor.
QUIET = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")
# Git's words for "there is no such thing", which is an answer. Any other error means that the question is still open.
NO_SUCH_THING = (
    "unknown revision",
    "bad revision",
    "ambiguous argument",
    "not a valid object name",
    "not a valid commit name",
    "invalid object name",
    "malformed object name",
    "needed a single revision",
    "only has ",
    "does not have any commits",
    "no upstream configured",
    "no such branch",  # not "no such file", which is also said of a filter whose program is gone
    "no such remote",
    "no such ref",
    "no such path",
    "not stored as a remote-tracking branch",
    "has no local tracking branch",
    "cannot resolve 'simple' push",
    "no merge base",
    "is not a symbolic ref",
    "dereferences to",
    "exists on disk, but not in",
    "head does not point to a branch",
    "is not a valid reference",
    "did not match any",
    "does not exist in",
    "is outside repository",
    "is in submodule",
    "beyond a symbolic link",
    "pathspec magic",
    "not a git repository (or any",
    "must be run in a work tree",
    "cannot change to",
)


class Answer:
    """`output` is None if git said no or gave no answer. In the second case, `trouble` says why."""

    def __init__(self, output: str | None, trouble: str = "") -> None:
        self.output = output
        self.trouble = trouble


def ask_git(workspace: Workspace, folder: str, args: tuple[str, ...], stdin: str = "") -> Answer:
    """Run a git command that only reads."""
    search = workspace.env.get("PATH", "/usr/bin:/bin")
    candidates = (f"{directory}/git" for directory in search.split(":") if directory.startswith("/"))
    git = next((path for path in candidates if posix.access(path, posix.X_OK)), None)
    if git is None:
        return Answer(None, "git was not found")
    too_slow = Answer(None, f"git took more than {TIMEOUTS[0]:g} seconds in {workspace.show(folder)}")
    if workspace.git_timeouts >= len(TIMEOUTS):
        return too_slow
    # No inherited GIT_* variable: GIT_DIR would have git answer for another repository.
    env = {"HOME": workspace.home, "PATH": search, "LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
    if workspace.env.get("XDG_CONFIG_HOME"):
        env["XDG_CONFIG_HOME"] = workspace.env["XDG_CONFIG_HOME"]
    try:
        code, output, errors = _run([git, "-C", folder, *QUIET, *args], env, stdin, TIMEOUTS[workspace.git_timeouts])
    except TimeoutError:
        workspace.git_timeouts += 1
        return too_slow
    except ValueError:  # a NUL: the word is one that the call leaves open, so there is nothing to ask about
        return Answer(None)
    except OSError as error:
        return Answer(None, f"git could not be started ({error.strerror})")
    if code == 0:
        return Answer(output)
    complaint = _complaint(code, errors, "-q" in args)
    return Answer(None, complaint and f"git failed in {workspace.show(folder)} ({complaint})")


def _complaint(code: int, errors: str, is_quiet: bool) -> str:
    """What went wrong; empty if git's exit code was its way to say no."""
    lines = [line for line in errors.splitlines() if line.strip() and not line.startswith(("warning:", "hint:"))]
    if not lines:  # past the end of a reflog, `rev-parse -q` dies without a word
        return "" if code == 1 or (is_quiet and code == FATAL) else f"exit code {code}"
    if code == USAGE_ERROR or any(words in lines[0].lower() for words in NO_SUCH_THING):
        return ""
    return lines[0].strip()


def _run(argv: list[str], env: dict[str, str], stdin: str, seconds: float) -> tuple[int, str, str]:
    """The exit code, output and errors of a program. Raises TimeoutError, having ended it and its filters."""
    their_input, feed = posix.pipe()
    output, their_output = posix.pipe()
    errors, their_errors = posix.pipe()
    theirs = (their_input, their_output, their_errors)
    wiring = [(posix.POSIX_SPAWN_DUP2, descriptor, number) for number, descriptor in enumerate(theirs)]
    try:
        process = posix.posix_spawn(argv[0], argv, env, file_actions=wiring, setpgroup=0)
    except BaseException:
        _close(feed, output, errors)
        raise
    finally:
        _close(*theirs)
    try:
        texts = _exchange(feed, stdin.encode("utf-8", "surrogateescape"), [output, errors], seconds)
    except BaseException:
        posix.kill(-process, SIGKILL)
        raise
    finally:
        status = posix.waitpid(process, 0)[1]
    code = posix.WEXITSTATUS(status) if posix.WIFEXITED(status) else -posix.WTERMSIG(status)
    return code, texts[0], texts[1]


def _exchange(feed: int, data: bytes, sources: list[int], seconds: float) -> list[str]:
    """Write `data` and read each source to its end, all at once, since any pipe may fill up. Closes them all."""
    deadline = time.monotonic() + seconds
    chunks: dict[int, list[bytes]] = {source: [] for source in sources}
    rest, feeding, reading = memoryview(data), [feed], list(sources)
    try:
        while reading:
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError
            readable, writable, _ = select.select(reading, feeding, [], left)
            if writable:
                rest = _feed(feed, rest)
                if not rest:
                    posix.close(feeding.pop())
            for source in readable:
                chunks[source].append(posix.read(source, 1 << 16))
                if not chunks[source][-1]:
                    reading.remove(source)
    finally:
        _close(*sources, *feeding)
    return [b"".join(chunks[source]).decode("utf-8", "surrogateescape") for source in sources]


def _feed(pipe: int, data: memoryview) -> memoryview:
    """Write as much as cannot block, and give back the rest."""
    try:
        disk.write_all(pipe, bytes(data[: select.PIPE_BUF]))
    except BrokenPipeError:
        return data[:0]
    return data[select.PIPE_BUF :]


def _close(*descriptors: int) -> None:
    for descriptor in descriptors:
        posix.close(descriptor)
