"""Object storage. A copy from this disk is an upload, one to it is a write, and a mirror deletes what is extra."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.programs.file_filters import for_bucket, lines_in
from harness.guard.effects.programs.filesystem import delete_extras
from harness.guard.effects.programs.network import copy_here, names_a_host
from harness.guard.effects.programs.packing import named_by, packed, worth_a_look
from harness.guard.effects.programs.table import prints, tool
from harness.guard.effects.readings import possible_values
from harness.guard.effects.values import possibilities

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.options import Options

MIRRORING = "--delete --delete-removed --delete-unmatched-destination-objects --delete-destination --remove"
RECURSIVE = "-r -R --recursive"
FILTERS = "--exclude --include"
AZURE_FILTERS = "--pattern --include-pattern --include-path --exclude-pattern --exclude-path"


def is_remote(call: Invocation, name: str) -> bool:
    """Whether a name is an address, or starts with something unknown that may be one."""
    return _is_address(call, name) or UNKNOWN in name.partition("/")[0]


def _is_address(call: Invocation, name: str) -> bool:
    """Whether a name is `s3://bucket`, rclone's `remote:path` or mc's `alias/bucket`."""
    first, slash, _ = name.partition("/")
    is_alias = call.name in ("mc", "mcli") and bool(first and slash) and not call.kind(first)
    return names_a_host(name) or is_alias


def remove(call: Invocation, options: Options, rest: list[str]) -> None:
    for name in rest:
        if is_remote(call, name):
            is_backup = "backup" in name.lower() or "snapshot" in name.lower()
            call.act("backup" if is_backup else "deploy", f"delete {name} from cloud storage")
        else:
            call.delete(name, recursive=True)


def transfer(
    tree: bool = False, mirrors: str = MIRRORING, moves: bool = False
) -> Callable[[Invocation, Options, list[str]], None]:
    """The meaning of a command that copies or moves files to, from or between buckets.

    `mirrors` lists the options that make it delete what the source lacks; if empty, it always does.
    """

    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        call.opaque()
        if len(rest) < 2:
            return
        *sources, target = _without_values(call, options, rest)
        if not mirrors or any(value != "false" for value in options.values(mirrors)):
            _mirror(call, options, sources[0], target)
        for source in sources:
            if not is_remote(call, target):
                copy_here(call, source, target, tree or options.has(RECURSIVE) or call.kind(source) == disk.FOLDER)
            else:
                _upload(call, options, source)
            for name in possibilities(source) if moves else ():
                _move_away(call, name, target, tree or options.has(RECURSIVE))

    return meaning


def _move_away(call: Invocation, source: str, target: str, is_tree: bool) -> None:
    if not is_remote(call, source):
        call.delete(source, moved_to=target if is_remote(call, target) else call.path(target))
    elif is_tree:
        call.act("deploy", f"move everything out of {source}")


def _without_values(call: Invocation, options: Options, rest: list[str]) -> list[str]:
    """The sources and the target, less the last words if those are rather the values of options that we do not know."""
    first, values = len(options.operands) - len(rest), possible_values(options)

    def may_be_value(place: int) -> bool:
        key, equals, _ = rest[place].partition("=")  # aws takes several pairs after one option
        return bool(equals and key.isalpha()) or (first + place in values and not is_remote(call, rest[place]))

    end = len(rest)
    while end > 2 and may_be_value(end - 1):
        end -= 1
    sure = [place for place in range(end) if not may_be_value(place) or call.kind(rest[place])]
    return rest[:end] if len(sure) >= 2 else rest


def upload_source(call: Invocation, options: Options, rest: list[str]) -> None:
    """The meaning of az's commands that send the file or folder of an option, or else their input."""
    call.opaque()
    for source in options.values("-f --file -s --source") or ["-"]:
        _upload(call, options, source)


def _upload(call: Invocation, options: Options, source: str) -> None:
    if call.name == "azcopy" and disk.name(source) == "*":  # it expands that itself
        source = source[:-1] or "."
    names = [name for name in named_by(call, ".", [source]) if not _is_address(call, name)]
    if names and (lists := options.values("--files-from")):
        listed = [line.lstrip("/") for line in lines_in(call, *lists)]
        names = [disk.join(source, name) for name in worth_a_look(call, source, listed, recursive=False)]
    for name in names:
        call.send(packed(call, name, for_bucket(call, options)))


def _mirror(call: Invocation, options: Options, source: str, target: str) -> None:
    if is_remote(call, target):
        call.act("deploy", f"delete whatever {target} has and {source} lacks")
    elif call.kind(target) == disk.FOLDER:
        delete_extras(call, options, source, target)


def show(call: Invocation, options: Options, rest: list[str]) -> None:
    copy_here(call, " ".join(rest), "-")


COPY, MOVE, SYNC = transfer(), transfer(moves=True), transfer(tree=True)

tool(
    __name__,
    "gsutil",
    {
        "rsync -n": None,
        "rsync": transfer(tree=True, mirrors="-d"),
        "cp": COPY,
        "mv": MOVE,
        "rm|rb": remove,
        "cat": show,
    },
    "-o -h -u -i -x -y -z -j -s -L",
)
tool(
    __name__,
    "s3cmd s5cmd",
    {"put|get|cp": COPY, "mv": MOVE, "sync": SYNC, "del|rm|rb": remove, "cat": show},
    f"{FILTERS} --exclude-from --include-from -c --config --host --region --endpoint-url --profile"
    " --add-header -m --mime-type",
    "-h -n --dry-run",
)
tool(
    __name__,
    "rclone",
    {
        "copy|bisync": SYNC,
        "copyto": COPY,
        "sync": transfer(tree=True, mirrors=""),
        "move": transfer(tree=True, moves=True),
        "moveto": MOVE,
        "delete|deletefile|purge|cleanup|dedupe": remove,
        "cat": show,
        "config show|dump": prints("the credentials of rclone's remotes"),
        "config delete": ("settings", "remove the remote {} from rclone's configuration"),
    },
    f"{FILTERS} --config --filter --filter-from --exclude-from --include-from --files-from --transfers --checkers"
    " --bwlimit --log-file --log-level --min-age --max-age --min-size --max-size --max-depth --backup-dir --stats"
    " --retries --timeout",
    "-h -n --dry-run",
)
tool(
    __name__,
    "mc mcli",
    {
        "cp|get|put": COPY,
        "mv": MOVE,
        "mirror": SYNC,
        "rm|rb": remove,
        "cat": show,
        "alias list|ls|export": prints("the keys of mc's aliases"),
        "admin ... rm|remove": ("deploy", "delete {} from the storage server"),
    },
    f"{FILTERS} -C --config-dir --older-than --newer-than --attr",
    "-h --dry-run --fake",
)
tool(
    __name__,
    "azcopy",
    {"copy|cp": COPY, "sync": SYNC, "remove|rm": remove},
    f"{AZURE_FILTERS} --delete-destination",
    "-h --dry-run",
)
