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

SETUID, SETGID, WORLD_WRITABLE = 0o4000, 0o2000, 0o002
RISKY_BITS = {"u+s": SETUID, "g+s": SETGID, "o+w": WORLD_WRITABLE}
SYSTEM_FOLDERS = ("/", "/bin", "/boot", "/etc", "/home", "/lib", "/root", "/sbin", "/usr", "/var")


@program("chmod gchmod")
def chmod(call: Invocation) -> None:
    # `-x` and `-w` are modes, not options.
    args = ["a" + arg if arg[:1] == "-" and arg[1:2] in tuple("rwxXst") else arg for arg in call.args]
    _change(call, args, sets_mode=True)


@program("chown gchown chgrp")
def chown(call: Invocation) -> None:
    _change(call, call.args, sets_mode=False)


def _change(call: Invocation, args: list[str], sets_mode: bool) -> None:
    options = Options(args, "--reference --from")
    if options.has("--help --version") or not options.operands:
        return
    setting, *names = [UNKNOWN, *options.operands] if options.has("--reference") else options.operands
    for name in names:
        call.write(name, "mode")
        paths = [call.path(name)] if call.site.host else call.paths(name)
        sweeping = _is_listing(name, paths) or options.has("-R --recursive")
        _judge(call, setting if sets_mode else "", paths, sweeping)


def _is_listing(name: str, paths: list[str]) -> bool:
    """Whether the argument is a command's output that may name many files."""
    return isinstance(name, Stream) and (len(paths) > 1 or any(UNKNOWN in path for path in paths))


def _judge(call: Invocation, mode: str, paths: list[str], sweeping: bool) -> None:
    """Record the first danger in giving these paths a mode or, if `mode` is empty, an owner."""
    for path in paths:
        danger = _lends_rights(call, mode, path, sweeping) or _reaches_too_far(call, mode, path, sweeping)
        if danger:
            call.act("accounts", danger)
            return


def _lends_rights(call: Invocation, mode: str, path: str, sweeping: bool) -> str:
    """The danger in a setuid or setgid bit; else empty. On a folder, setgid is routine."""
    bits = _granted_bits(mode)
    if bits & SETUID or (bits & SETGID and not sweeping and call.kind(path) == disk.FILE):
        return f"let anyone run {call.shell.workspace.show(path)} with its owner's rights"
    return ""


def _reaches_too_far(call: Invocation, mode: str, path: str, sweeping: bool) -> str:
    """The danger in opening files to everyone, or in changing many outside the project; else empty."""
    workspace = call.shell.workspace
    if path.startswith(UNKNOWN) or (not call.site.host and workspace.is_scratch(path)):
        return ""
    shown = workspace.show(path)
    if _granted_bits(mode) & WORLD_WRITABLE and (sweeping or _is_outside(call, path)):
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


def _granted_bits(mode: str) -> int:
    """The bits that a mode sets. Of a symbolic mode, only those in RISKY_BITS."""
    if mode and not mode.strip("01234567"):
        return int(mode, 8)
    bits = 0
    for clause in mode.split(","):
        who = clause[: len(clause) - len(clause.lstrip("ugoa"))]
        adding = False
        for letter in clause[len(who) :]:
            if letter in "+=-":
                adding = letter != "-"
            elif adding:  # with nobody named, the umask keeps write access from others
                for party in (who or "ug").replace("a", "ugo"):
                    bits |= RISKY_BITS.get(f"{party}+{letter}", 0)
    return bits


@program("chflags")
def chflags(call: Invocation) -> None:
    """Judge a recursive change of flags. Git does not see them, so it is no write."""
    options = Options(call.args)
    for name in options.operands[1:] if options.has("-R") else ():
        _judge(call, UNKNOWN, call.paths(name), sweeping=True)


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
        _judge(call, UNKNOWN, call.paths(name), options.has("-R --recursive"))
