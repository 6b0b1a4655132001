"""`rsync` and `scp`: copies, here or to another machine."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import REMOTE_HOME, UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import file_filters, program
from harness.guard.effects.programs.filesystem import copy, delete_extras, inside
from harness.guard.effects.programs.network import names_a_host
from harness.guard.effects.programs.packing import packed, worth_a_look
from harness.guard.effects.remote_delete import RemoteDelete
from harness.guard.effects.remote_writes import copy_to_address
from harness.guard.effects.values import all_possibilities

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

# All that rsync 3.4 has: the value of one that is missing here would be taken for the target.
RSYNC_VALUED = (
    "-e -f -T -B -M -@ --rsh --filter --exclude --include --exclude-from --include-from --files-from --rsync-path"
    " --port --chmod --chown --link-dest --backup-dir --timeout --bwlimit --log-file --max-size --min-size --max-delete"
    " --max-alloc --info --debug --stderr --suffix --checksum-choice --cc --checksum-seed --block-size --partial-dir"
    " --usermap --groupmap --contimeout --modify-window --temp-dir --compare-dest --copy-dest --compress-choice --zc"
    " --compress-level --zl --compress-threads --zt --skip-compress --copy-as --address --sockopts --outbuf --protocol"
    " --remote-option --out-format --log-file-format --password-file --early-input --stop-after --stop-at --iconv"
    " --write-batch --only-write-batch --read-batch"
)
DELETING = "--delete --del --delete-before --delete-during --delete-delay --delete-after --delete-excluded"


@program("rsync scp")
def rsync(call: Invocation) -> None:
    options = Options(call.args, RSYNC_VALUED if call.name == "rsync" else "-i -P -o -F -J -l -c -S -D -X")
    if len(options.operands) < 2 or (call.name == "rsync" and options.has("-n --dry-run --list-only")):
        return
    *names, target = options.operands
    sources = all_possibilities(names)
    if names_a_host(target):
        _upload(call, options, sources, target)
    else:
        _copy_to_disk(call, options, sources, target)


def _upload(call: Invocation, options: Options, sources: list[str], target: str) -> None:
    for source in sources:
        if call.name == "scp":
            call.send(packed(call, source, file_filters.nothing))
            continue
        for name, start in _sent_by_rsync(call, options, source):
            call.send(packed(call, name, file_filters.for_rsync(call, options, name, start)))
    if options.has(DELETING):
        host, _, folder = target.partition(":")
        mirrored = RemoteDelete(disk.join(REMOTE_HOME, folder) + "/*")
        call.shell.effects.append(call.shell.stamp(mirrored, "rsync --delete", call.site.on(host)))
    copy_to_address(call, target)


def _sent_by_rsync(call: Invocation, options: Options, source: str) -> list[tuple[str, str]]:
    """Each file or folder that is sent, with the name that the filters see."""
    if options.has("--files-from"):  # `-a` then enters no folder
        listed = [line.lstrip("/") for line in file_filters.lines_in(call, options.value("--files-from"))]
        names = worth_a_look(call, source, listed, options.has("-r --recursive"))
        names += [name for name in listed if name.endswith("/")]
        return [(disk.join(source, name), name) for name in names]
    if options.has("-R --relative"):
        return [(source, source.rpartition("/./")[2])]
    return [(source, "" if _names_contents(call, source) else disk.name(source))]


def _copy_to_disk(call: Invocation, options: Options, sources: list[str], target: str) -> None:
    for source in sources:
        destination = _destination(call, source, target, several=len(sources) > 1)
        if options.has(DELETING) and call.kind(destination) == disk.FOLDER:
            call.by = "rsync --delete"
            delete_extras(call, options, source, destination)
        _copy_one(call, options, source, destination)
    if options.has(DELETING) and UNKNOWN in call.path(target):
        call.delete(target, recursive=True)


def _names_contents(call: Invocation, source: str) -> bool:
    """Whether the source stands for what is in a folder, and not for the folder itself."""
    return source == "." or (call.name == "rsync" and source.endswith(("/", "/.")))


def _destination(call: Invocation, source: str, target: str, several: bool) -> str:
    """The name that a source gets. With `several` sources, the target is a folder."""
    if _names_contents(call, source):
        return target
    if call.name == "rsync" and call.kind(source) == disk.FOLDER:
        return f"{target}/{disk.name(source)}"
    slash = "/" if several else ""
    return inside(call, source.partition(":")[2] or source, target + slash)


def _copy_one(call: Invocation, options: Options, source: str, destination: str) -> None:
    if names_a_host(source):
        tree = _names_contents(call, source)
        call.write(destination, "touch" if tree else "replace", tree=tree)
    elif not (options.has("--ignore-existing") and call.kind(destination) == disk.FILE):
        copy(call, source, destination)
        if options.has("--remove-source-files"):
            call.delete(source, moved_to=call.path(destination))
