"""`rsync` and `scp`: copies, here or to another machine."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import matches
from harness.guard.effects.model import REMOTE_HOME, UNKNOWN, Action
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.filesystem import copy, inside, packed
from harness.guard.effects.programs.network import names_a_host
from harness.guard.effects.trees import walk
from harness.guard.effects.values import possibilities

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

RSYNC_VALUED = (
    "-e -f -T -B --rsh --filter --exclude --include --exclude-from --include-from --files-from --rsync-path --port"
    " --chmod --chown --link-dest --backup-dir --timeout --bwlimit --log-file --max-size"
)
DELETING = "--delete --del --delete-before --delete-during --delete-delay --delete-after --delete-excluded"


@program("rsync scp")
def rsync(call: Invocation) -> None:
    is_rsync = call.name == "rsync"
    options = Options(call.args, RSYNC_VALUED if is_rsync else "-i -P -o -F -J -l -c -S")
    if len(options.operands) < 2 or (is_rsync and options.has("-n --dry-run --list-only")):
        return
    sources = [each for name in options.operands[:-1] for each in possibilities(name)]
    target = options.operands[-1]
    if names_a_host(target):
        for source in sources:
            call.send(packed(call, source, options.values("--exclude")))
        if options.has(DELETING):
            host, _, folder = target.partition(":")
            mirrored = Action("remote-delete", disk.join(REMOTE_HOME, folder) + "/*")
            call.shell.effects.append(call.shell.stamp(mirrored, "rsync --delete", call.site.on(host)))
        return
    for source in sources:
        contents_only = (is_rsync and source.endswith(("/", "/."))) or source == "."
        into = target + "/" * (len(sources) > 1)
        if is_rsync and call.kind(source) == disk.FOLDER:
            destination = target if contents_only else f"{target}/{disk.name(source)}"
        else:
            destination = target if contents_only else inside(call, source.partition(":")[2] or source, into)
        if options.has(DELETING) and call.kind(destination) == disk.FOLDER:
            call.by = "rsync --delete"
            _delete_extras(call, options, source, destination)
        if names_a_host(source):
            call.write(destination, "touch" if contents_only else "replace", tree=contents_only)
        elif not (options.has("--ignore-existing") and call.kind(destination) == disk.FILE):
            copy(call, source, destination)
            if options.has("--remove-source-files"):
                call.delete(source, moved_to=call.path(destination))
    if options.has(DELETING) and UNKNOWN in call.path(target):
        call.delete(target, recursive=True)


def _delete_extras(call: Invocation, options: Options, source: str, destination: str) -> None:
    """What the destination has and the source lacks. Of a source that we cannot see, that may be everything."""
    kept = [] if options.has("--delete-excluded") else [each.strip("/") for each in options.values("--exclude")]
    origin, root = call.path(source), call.path(destination)
    extras = []

    def visit(name: str, kind: int, depth: int) -> bool:
        if any(matches(pattern, name) or matches(pattern, disk.name(name)) for pattern in kept):
            return False
        if names_a_host(source) or not call.files.kind(f"{origin}/{name}"):
            extras.append(name)
            return False
        return True

    if not walk(call.files, root, visit):
        extras = [UNKNOWN]
    for name in extras:
        call.delete(disk.join(root, name), recursive=True)
