"""Putting files on a server. Outside its temp folder that is a deploy, over files of which git may have no copy."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import REMOTE_HOME, UNKNOWN, Action
from harness.guard.effects.programs.network import is_local
from harness.guard.effects.remote_delete import is_in_temp_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.model import How

# They put given content in a file. What another program prints there, such as a dump, is the server's own.
PLACES_CONTENT = frozenset("cat tee dd echo printf base64 sed perl patch".split())
UNPACKS = frozenset("tar unzip".split())
RUN_FILES = (".log", ".out", ".pid", ".lock")


class RemoteWrite(Action):
    """Content is put at `path` on a server."""

    def __init__(self, host: str, path: str) -> None:
        super().__init__("deploy", f"write {path.replace(REMOTE_HOME, '~', 1)} on {host}")
        self.path = path


def is_temporary(path: str) -> bool:
    """Whether a copy to `path` is no deploy. `~/tmp` may hold the user's files, but nothing is served from it."""
    return is_in_temp_folder(path + "/file") or disk.within(disk.normal(path), REMOTE_HOME + "/tmp")


def copy_onto(call: Invocation, host: str, path: str) -> None:
    """Record a copy to `path` on a server. A relative one starts in the home folder there."""
    if not path.startswith(UNKNOWN):
        path = disk.join(REMOTE_HOME, disk.from_home(path or ".", REMOTE_HOME))
    if not is_temporary(path) and not is_local(host):
        call.emit(RemoteWrite(host, path))


def copy_to_address(call: Invocation, address: str) -> None:
    """Record a copy to `user@host:path`, or to a URL."""
    if "://" in address:
        login, slash, path = address.partition("://")[2].partition("/")
        copy_onto(call, login.rpartition("@")[2], slash + path)
    else:
        login, _, path = address.partition("]:" if "]:" in address else ":")
        copy_onto(call, login.rpartition("@")[2].lstrip("["), path)


def write_there(call: Invocation, name: str, how: How, tree: bool) -> None:
    """Record a write by a program that runs on another machine, if it puts given content in place."""
    program = call.by.partition(" ")[0]
    places = program in UNPACKS if tree else program in PLACES_CONTENT and how in ("replace", "edit", "append")
    if places and not name.startswith("/dev/") and not name.endswith(RUN_FILES):
        _put_there(call, name)


def copy_there(call: Invocation, source: str, target: str) -> None:
    """Record a copy or move on another machine, if it is the second half of an upload: out of the temp folder."""
    if is_temporary(call.path(source)):
        _put_there(call, target)


def _put_there(call: Invocation, name: str) -> None:
    from harness.guard.effects.stages import SCRATCH_CONTAINER

    if not call.site.host.startswith("the container ") and not call.shell.scope.text(SCRATCH_CONTAINER):
        copy_onto(call, call.site.host, call.path(name))
