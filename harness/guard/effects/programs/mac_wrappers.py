"""The programs of macOS that start another one, or hand text on."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.planned_disk import Planned
from harness.guard.effects.programs import program
from harness.guard.effects.programs.wrappers import split_assignments
from harness.guard.effects.values import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

CLIPBOARD = "/dev/clipboard"  # no real file: the place where one call's copied text is kept
TERMINALS = ("terminal", "terminal.app", "iterm", "iterm.app", "iterm2", "com.apple.terminal", "com.googlecode.iterm2")


@program("arch")
def arch(call: Invocation) -> None:
    options = Options(call.args, "-arch -d -e", ordered=True, clusters=False)
    call.run(options.operands, split_assignments(options.values("-e"))[0])


@program("xcrun")
def xcrun(call: Invocation) -> None:
    options = Options(call.args, "-sdk --sdk -toolchain --toolchain", ordered=True, clusters=False)
    if not options.has("-f -find --find -h --help --version"):
        call.run(options.operands)


@program("open")
def open_(call: Invocation) -> None:
    """Run the script that a terminal is given to open. What other apps do is not known."""
    args = call.args[: call.args.index("--args")] if "--args" in call.args else call.args
    options = Options(args, "-a -b -s -u --env --stdin --stdout --stderr")
    app = disk.name(options.value("-a -b")).lower()
    for name in options.operands if not options.has("-e -t -R") else ():
        runs = app in TERMINALS if app else name.endswith((".command", ".tool"))
        if runs and call.kind(name) == disk.FILE:
            has_interpreter = loaded(call.read(name)).startswith("#!")
            call.run([call.path(name)] if has_interpreter else ["sh", name])
    call.opaque()


@program("pbcopy")
def pbcopy(call: Invocation) -> None:
    call.files.put(CLIPBOARD, Planned(disk.FILE, call.read("-")))
    call.output = ""


@program("pbpaste")
def pbpaste(call: Invocation) -> None:
    call.output = call.files.content(CLIPBOARD) or UNKNOWN
