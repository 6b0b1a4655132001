"""The git commands that make or remove a work tree. Later commands are judged in a new one."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.git_effects import RemoveWorktrees
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.planned_disk import Planned
from harness.guard.effects.programs import program
from harness.guard.effects.programs.git import asked_later, checkout_of
from harness.guard.effects.programs.git_branches import remote_twin, start_of
from harness.guard.effects.values import possibilities
from harness.workspace.repository import Checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


@program("git:worktree")
def worktree(call: Invocation) -> None:
    options = Options(call.args, valued="-b -B --reason")
    verb, folder, start, *_ = [*options.operands, "", "", ""]
    if verb == "list" and not call.site.switched:
        call.output = asked_later(call, "worktree", *call.args)
    elif verb == "remove":
        roots = [call.path(possible) for possible in possibilities(folder)]
        call.emit(RemoveWorktrees(checkout_of(call), roots, is_forced=options.has("-f --force")))
    elif verb == "add" and folder and (old := checkout_of(call)):
        _add(call, options, old, call.path(folder), start)


def _add(call: Invocation, options: Options, old: Checkout, root: str, start: str) -> None:
    branch = options.value("-b -B") if options.has("-b -B") else _implied_branch(call, options, old, root, start)
    call.files.make_folder(disk.parent(root))
    call.files.put(root, Planned(disk.FOLDER, origin=old.root))
    revision = start or (branch and start_of(call, old, branch)) or old.revision
    call.shell.site = call.shell.site.with_checkout(Checkout(root, branch, revision, old.repository))


def _implied_branch(call: Invocation, options: Options, old: Checkout, root: str, start: str) -> str:
    """The branch of a worktree that is added without `-b`; empty for a detached HEAD."""
    if options.has("--detach -d"):
        return ""
    if not start:
        return disk.name(root)
    return start if UNKNOWN in start or start_of(call, old, start) or remote_twin(old, start) else ""


@program("git:init")
def init(call: Invocation) -> None:
    options = Options(call.args, valued="-b --initial-branch --template --separate-git-dir")
    root = call.path((options.operands or ["."])[0])
    if not call.site.host and not call.kind(root + "/.git"):
        call.files.make_folder(root)
        fresh = Checkout(root, options.value("-b --initial-branch", "main"), "", None)
        call.shell.site = call.shell.site.with_checkout(fresh)


@program("git:clone")
def clone(call: Invocation) -> None:
    options = Options(
        call.args, valued="-b -o -c -j --branch --origin --depth --filter --reference --config --template"
    )
    if options.operands and not call.site.host:
        named = disk.name(options.operands[0].replace(":", "/"))
        folder = [*options.operands[1:], named[:-4] if named.endswith(".git") else named][0]
        call.write(folder, "touch", tree=True)
        cloned = Checkout(call.path(folder), options.value("-b --branch", "main"), UNKNOWN, None)
        call.shell.site = call.shell.site.with_checkout(cloned)
