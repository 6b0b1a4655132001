"""What to tell the user about an error that ended a command."""

from __future__ import annotations

import errno
import os

from harness import UserError
from harness.base import crashlog, disk
from harness.base.store import SANDBOX_VARIABLE, SANDBOX_WRITES, Store

REFUSALS = (errno.EROFS, errno.EPERM)  # how a sandbox refuses a write, on Linux and on macOS
RUN_OUTSIDE = "Claude Code's sandbox does not let commands write there. Ask the user to let this one run outside it"
ADVICE = {
    errno.ENOENT: "Check the name",
    errno.ENOTDIR: "Check the name",
    errno.EISDIR: "Name a file",
    errno.EACCES: "Check its owner and mode",
    errno.EPERM: "Check its owner and mode",
    errno.EROFS: "Make it writable",
    errno.ENOSPC: "Free some space",
    errno.EDQUOT: "Free some space",
}


def message_for(error: Exception, command: str) -> str:
    """The message for an error. Anything that is not the user's to put right is a fault of ours, and is logged."""
    if isinstance(error, UserError):
        is_refused = SANDBOX_VARIABLE in os.environ and any(os.strerror(code) in str(error) for code in REFUSALS)
        return f"{error}\n{RUN_OUTSIDE}." if is_refused else str(error)
    if isinstance(error, FileNotFoundError) and _is_folder_gone():
        return "the folder that this shell is in has been deleted. `cd` to another, then try again."
    if isinstance(error, OSError):
        return _system_error(error)
    cause = crashlog.cause_of(error)
    crashlog.record(os.path.expanduser("~"), f"command {command}", cause)
    return (
        f"`{command}` failed unexpectedly ({cause}). Run `harness doctor`; if that finds nothing,"
        f" report this with ~/.harness/{crashlog.FILE}."
    )


def _system_error(error: OSError) -> str:
    name = f": {error.filename!r}" if error.filename else ""
    advice = _sandbox_advice(error) or ADVICE.get(error.errno or 0, "Put that right")
    return f"{error.strerror or error}{name}. {advice}, then try again."


def _sandbox_advice(error: OSError) -> str:
    """The cause and the fix if Claude Code's sandbox refused a write; else empty."""
    if SANDBOX_VARIABLE not in os.environ or error.errno not in REFUSALS:
        return ""
    store, path = Store(os.path.realpath(os.path.expanduser("~"))), str(error.filename)
    if any(disk.within(path, store.path(name)) for name in SANDBOX_WRITES):
        return (
            "Claude Code's sandbox blocks it, because `sandbox.filesystem.allowWrite` in the settings lacks the kit's"
            " folders. Ask the user to add them as `harness doctor` says"
        )
    return RUN_OUTSIDE


def _is_folder_gone() -> bool:
    """Whether the current folder has been deleted, as after `git worktree remove`."""
    try:
        os.getcwd()
    except OSError:
        return True
    return False
