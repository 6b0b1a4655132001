"""The writes of a `harness` command, from what it declares."""

from __future__ import annotations

from harness import UserError
from harness.base import command_effects, disk
from harness.guard.effects.model import UNKNOWN, Site, Write
from harness.plans import is_plans_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.kit_arguments import CommandLine
    from harness.workspace.repository import Checkout


def write_file(call: Invocation, line: CommandLine, declared: command_effects.Writes) -> None:
    path = line.filled(declared.path)
    checkout, root = _project(call, line.filled(declared.project)) if declared.project else (None, "")
    if root:
        path = disk.join(root, path)
    if not _applies(declared.only, bool(call.kind(path)), checkout):
        return
    first_new = len(call.shell.effects)
    call.write(path, declared.how)
    for effect in call.shell.effects[first_new:]:
        if isinstance(effect, Write):
            effect.sets_nothing = declared.sets_nothing


def _applies(only: str, is_present: bool, checkout: Checkout | None) -> bool:
    return {
        command_effects.ALWAYS: True,
        command_effects.IF_PRESENT: is_present,
        command_effects.IF_MISSING: not is_present,
        command_effects.ON_FEATURE_BRANCH: checkout is not None and not checkout.is_protected,
    }[only]


def set_task_state(call: Invocation, line: CommandLine, declared: command_effects.SetsTaskState) -> None:
    from harness.plans.branch import plans_file
    from harness.plans.markers import WIP
    from harness.plans.update import state_named

    state, (_, root) = line.filled(declared.state), _project(call, ".")
    if not state:
        return
    usual = f"{root}/Plans.md"
    file = line.filled(declared.file) or plans_file(root) or (usual if call.kind(usual) else "")
    try:
        starts = state_named(state) == WIP
    except UserError:
        starts = False
    for path in call.paths(file):
        write = Write(path, "edit")
        write.starts_task = starts and is_plans_file(disk.relative(path, root))
        call.emit(write)


def switch_to_new_branch(call: Invocation, folder: str, name: str) -> None:
    call.run(["git", "-C", folder or ".", "switch", "-c", name])
    call.site = Site(call.site.cwd, call.shell.site.switched, call.site.host, call.site.script)  # for its own writes


def _project(call: Invocation, folder: str) -> tuple[Checkout | None, str]:
    """The checkout around a folder, and its root. Outside any, the folder is the root."""
    path = call.path(folder)
    checkout = None if UNKNOWN in path else call.shell.workspace.checkout(path, call.site.switched)
    return checkout, checkout.root if checkout else path
