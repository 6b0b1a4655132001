"""What `harness plans`, `sprint-contract` and `sync` write into a work tree."""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


def writes(call: Invocation, command: str, args: list[str]) -> None:
    if call.site.host:
        return
    words = [arg for arg in args if not arg.startswith("-")]
    flags = {arg[:3]: at for at, arg in enumerate(args) if arg.startswith("--")}  # any start of a flag will do
    folder = call.path(words[0] if command == "sync" and words else ".")
    checkout = None if UNKNOWN in folder else call.shell.workspace.checkout(folder, call.site.switched)
    root = checkout.root if checkout else folder
    if command == "sync":
        if "--c" not in flags and "--d" not in flags:
            call.write(f"{root}/.claude/code-paths", "append")
            call.write(f"{root}/.claude/settings.json", "edit")
    elif command == "sprint-contract":
        if "--o" in flags:
            flag, *after = args[flags["--o"] :]
            call.write(flag.partition("=")[2] or "".join(after[:1]))
        elif call.kind("sprint-contract.json"):  # a new one is kept out of git
            call.write("sprint-contract.json", "edit")
    elif words[:1] == ["set"] and len(words) > 2:
        _set_state(call, root, words[2], "".join(words[3:4]))


def _set_state(call: Invocation, root: str, state: str, file: str) -> None:
    from harness.plans import plans_file
    from harness.plans.markers import WIP
    from harness.plans.update import state_named

    file = file or plans_file(root) or (f"{root}/Plans.md" if call.kind(f"{root}/Plans.md") else "")
    try:
        starts = state_named(state) == WIP
    except UserError:
        starts = False
    for path in call.paths(file):
        write = Write(path, "edit")
        write.starts_task = starts and disk.relative(path, root).lower() == "plans.md"
        call.emit(write)
