"""Programs whose output is a name that later commands use as a path."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.planned_disk import Planned
from harness.guard.effects.programs import program
from harness.guard.effects.values import each_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


@program("dirname")
def dirname(call: Invocation) -> None:
    name = (Options(call.args).operands or [UNKNOWN])[0]
    call.output = each_line(name, disk.dirname)


@program("basename")
def basename(call: Invocation) -> None:
    name, suffix, *_ = [*Options(call.args).operands, "", ""]

    def shortened(path: str) -> str:
        base = disk.name(path)
        return base[: -len(suffix)] if suffix and base.endswith(suffix) else base

    call.output = each_line(name, shortened)


@program("realpath readlink")
def realpath(call: Invocation) -> None:
    options = Options(call.args)
    if options.operands and (options.has("-f -e -m") if call.name == "readlink" else not options.has("--relative-to")):
        call.output = each_line(options.operands[0], call.path)


@program("seq")
def seq(call: Invocation) -> None:
    if call.args and all(arg.isdecimal() and len(arg) < 4 for arg in call.args) and len(call.args) < 3:
        first = int(call.args[0]) if len(call.args) == 2 else 1
        call.output = "".join([f"{number}\n" for number in range(first, int(call.args[-1]) + 1)])


@program("mktemp")
def mktemp(call: Invocation) -> None:
    options = Options(call.args, valued="-p --suffix")
    template = (options.operands or ["tmp.XXXXXX"])[0]
    if options.has("-t -p --tmpdir") or not options.operands:
        template = disk.join(options.value("-p --tmpdir") or call.variable("TMPDIR") or "/tmp", template)
    call.output = f"{template.rstrip('X')}{len(call.files.planned):X>6}{options.value('--suffix')}"
    if not call.site.host:
        call.files.put(call.path(call.output), Planned(disk.FOLDER if options.has("-d --directory") else disk.FILE, ""))
