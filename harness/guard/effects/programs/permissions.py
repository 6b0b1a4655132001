"""Modes and owners of files."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

SYSTEM_FOLDERS = ("/", "/bin", "/boot", "/etc", "/home", "/lib", "/root", "/sbin", "/usr", "/var")


@program("chmod gchmod chown gchown chgrp")
def change(call: Invocation) -> None:
    is_chmod = call.name.endswith("chmod")
    # `-x` and `-w` are modes, not options.
    args = ["a" + arg if is_chmod and arg[:1] == "-" and arg[1:2] in tuple("rwxXst") else arg for arg in call.args]
    options = Options(args, "--reference --from")
    if options.has("--help --version") or not options.operands:
        return
    setting, *names = [UNKNOWN] * options.has("--reference") + options.operands
    for name in names:
        call.write(name, "mode")
        paths = [call.path(name)] if call.site.host else call.paths(name)
        listed = isinstance(name, Stream) and (len(paths) > 1 or any(UNKNOWN in path for path in paths))
        danger = _danger(call, setting if is_chmod else "", paths, listed or options.has("-R --recursive"))
        if danger:
            call.act("accounts", danger)


def _danger(call: Invocation, mode: str, paths: list[str], sweeping: bool) -> str:
    workspace = call.shell.workspace
    setuid, setgid, world_writable = _grants(mode)
    for path in paths:
        shown = workspace.show(path)
        if setuid or (setgid and not sweeping and call.kind(path) == disk.FILE):  # on a folder, setgid is routine
            return f"let anyone run {shown} with its owner's rights"
        if path.startswith(UNKNOWN) or (not call.site.host and workspace.is_scratch(path)):
            continue
        if world_writable and (sweeping or _is_outside(call, path)):
            return f"let anyone write to {shown}"
        if sweeping and _is_outside(call, path):
            return f"change the {'mode' if mode else 'owner'} of files throughout {shown}, outside the project"
    return ""


def _is_outside(call: Invocation, path: str) -> bool:
    if call.site.host:
        return disk.normal(path) in SYSTEM_FOLDERS
    workspace = call.shell.workspace
    known = disk.parent(path.partition(UNKNOWN)[0] + "_") if UNKNOWN in path else path
    checkout = workspace.checkout(known, call.site.switched)
    return not (workspace.in_project(known) or (checkout and checkout.root != workspace.home))


def _grants(mode: str) -> tuple[bool, bool, bool]:
    """Whether the mode gives setuid, setgid, and write access to everyone."""
    if mode and not mode.strip("01234567"):
        bits = int(mode, 8)
        return bool(bits & 0o4000), bool(bits & 0o2000), bool(bits & 0o002)
    granted = set()
    for clause in mode.split(","):
        who = clause[: len(clause) - len(clause.lstrip("ugoa"))]
        adding = False
        for letter in clause[len(who) :]:
            if letter in "+=-":
                adding = letter != "-"
            elif adding:  # with nobody named, the umask keeps write access from others
                granted.update([each + letter for each in (who or "ug").replace("a", "ugo")])
    return "us" in granted, "gs" in granted, "ow" in granted


@program("chflags")
def chflags(call: Invocation) -> None:
    """Git does not see these flags, so changing them is no write."""
    options = Options(call.args)
    for name in options.operands[1:] if options.has("-R") else ():
        danger = _danger(call, UNKNOWN, call.paths(name), sweeping=True)
        if danger:
            call.act("accounts", danger)


@program("setcap")
def setcap(call: Invocation) -> None:
    options = Options(call.args, "-n")
    if options.operands[1:] and not options.has("-v -r"):
        call.act("accounts", f"give {options.operands[-1]} the privilege {options.operands[0]}")


@program("setfacl")
def setfacl(call: Invocation) -> None:
    options = Options(call.args, "-m -x -M -X --modify --remove --set")
    for name in options.operands if not options.has("--test --help") else ():
        call.write(name, "mode")
        danger = _danger(call, UNKNOWN, call.paths(name), options.has("-R --recursive"))
        if danger:
            call.act("accounts", danger)
