"""What to tell the user about an error that ended a command."""

from __future__ import annotations

import errno
import os

from harness import UserError, crashlog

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


def explain(error: Exception, command: str) -> str:
    """Anything that is not the user's to put right is a fault of ours, and is logged."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, FileNotFoundError) and _is_folder_gone():
        return "the folder that this shell is in has been deleted. `cd` to another, then try again."
    if isinstance(error, OSError):
        name = f": {error.filename!r}" if error.filename else ""
        advice = ADVICE.get(error.errno or 0, "Put that right")
        return f"{error.strerror or error}{name}. {advice}, then try again."
    cause = crashlog.cause_of(error)
    crashlog.record(os.path.expanduser("~"), f"command {command}", cause)
    return (
        f"`{command}` failed unexpectedly ({cause}). Run `harness doctor`; if that finds nothing,"
        f" report this with ~/.harness/{crashlog.FILE}."
    )


def _is_folder_gone() -> bool:
    """As after `git worktree remove`."""
    try:
        os.getcwd()
    except OSError:
        return True
    return False
