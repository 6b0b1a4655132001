"""The shell's own commands: they change the folder, the variables and the way on."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import Stream, loaded, stream
from harness.guard.shell import SET_LETTERS, options_switched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

ZSH_OPTIONS = ("extendedglob", "shwordsplit", "ksharrays", "globsubst", "rcexpandparam")


@program("cd pushd chdir")
def cd(call: Invocation) -> None:
    shell, before = call.shell, call.shell.site
    folder = _destination(call, Options(call.args))
    shell.site, call.output = before.at(folder), ""
    shell.scope["OLDPWD"] = before.cwd
    if call.name == "pushd":
        stack = shell.scope.get("DIRSTACK")
        shell.scope["DIRSTACK"] = [before.cwd, *(stack if isinstance(stack, list) else ())]
    if UNKNOWN not in folder and not before.host:
        if call.kind(folder) == disk.FOLDER:
            call.status = True
        else:
            shell.site_on_failure = shell.site_on_failure or before


def _destination(call: Invocation, options: Options) -> str:
    """The folder that a `cd` leads to."""
    cwd, target = call.shell.site.cwd, _target(call, options)
    if len(options.operands) == 2 and call.shell.is_zsh():  # `cd old new` swaps a part of the path
        target = cwd.replace(target, options.operands[1], 1) if target in cwd else UNKNOWN
    if "\n" in target:
        return call.path(UNKNOWN)
    if UNKNOWN in target or options.has("-P"):
        return call.path(target)
    return disk.normal(disk.join(cwd, target))  # `..` undoes the last step as typed, even one through a symlink


def _target(call: Invocation, options: Options) -> str:
    """The first operand of a `cd`, or what stands for it."""
    scope = call.shell.scope
    target = options.operands[0] if options.operands else scope.text("HOME") or UNKNOWN
    if isinstance(target, Stream):  # with nothing in it, an unquoted one leads home
        target = loaded(target).strip("\n") or UNKNOWN
    if target == "-":
        return scope.text("OLDPWD") or UNKNOWN
    return target.strip("\n")


@program("popd")
def popd(call: Invocation) -> None:
    stack = call.shell.scope.get("DIRSTACK")
    if isinstance(stack, list) and stack:
        call.shell.site = call.site.at(stack[0])
        call.shell.scope["DIRSTACK"] = stack[1:]


@program("pwd")
def pwd(call: Invocation) -> None:
    call.output = (call.path(".") if "-P" in call.args else call.site.cwd) + "\n"


@program("true : (( wait jobs ulimit umask autoload zmodload rehash hash alias unalias disown sleep")
def silent(call: Invocation) -> None:
    call.output = ""


@program("false")
def false(call: Invocation) -> None:
    call.output, call.status = "", False


@program("export local declare typeset readonly")
def show_variables(call: Invocation) -> None:
    """Print variables, as these do alone or with -p. The interpreter takes the calls that assign."""
    names = [name for name in Options(call.args).operands if "=" not in name]
    sources = [call.source("variable", name) for name in names] or [call.source("environment", "")]
    call.output = stream(sources) if call.args[:1] in ([], ["-p"]) else ""


@program("exit return break continue")
def leave(call: Invocation) -> None:
    call.shell.leaving, call.output = call.name, ""
    call.shell.exits += 1


@program("set")
def set_(call: Invocation) -> None:
    options = Options(call.args, valued="-o -A", ordered=True)
    for name, on in options_switched(call.args).items():
        if name in SET_LETTERS.values():
            call.shell.scope.set_option(name, on)
        else:
            set_option(call, name, on)
    if options.has("-A"):  # zsh's `set -A name item…`
        call.shell.scope[options.value("-A")], call.output = options.operands, ""
        return
    if options.dashes is not None or (options.operands and not options.operands[0].startswith("+")):
        call.shell.scope["@"] = options.operands
    call.output = "" if call.args else stream([call.source("environment", "")])


@program("setopt unsetopt shopt")
def setopt(call: Invocation) -> None:
    options = Options(call.args)
    if call.name != "shopt" or options.has("-s -u"):
        for name in options.operands:
            set_option(call, name, call.name != "unsetopt" and not options.has("-u"))
    call.output = ""


def set_option(call: Invocation, spelling: str, on: bool) -> None:
    """Note an option that changes how words expand. Zsh ignores case and underscores, and `no` turns one off."""
    name = spelling.lower().replace("_", "").replace("dotglob", "globdots")
    if name.startswith("no"):
        name, on = name[2:], not on
    if name in ("globdots", "nullglob", "xtrace") or (name in ZSH_OPTIONS and call.shell.is_zsh()):
        call.shell.scope.set_option(name, on)


@program("shift")
def shift(call: Invocation) -> None:
    is_array = bool(call.args) and isinstance(call.shell.scope.get(call.args[-1]), list) and call.shell.is_zsh()
    name, counts = (call.args[-1], call.args[:-1]) if is_array else ("@", call.args)
    arguments, count = call.shell.scope.get(name), (counts or ["1"])[0]
    if isinstance(arguments, list):
        call.shell.scope[name] = arguments[int(count) :] if count.isdecimal() else [UNKNOWN]


@program("unset")
def unset(call: Invocation) -> None:
    for name in Options(call.args).operands:
        if "-f" in call.args:
            call.shell.scope["function", name] = None
        else:
            call.shell.scope[name] = ""


@program("trap")
def trap(call: Invocation) -> None:
    operands = Options(call.args, ordered=True).operands
    if len(operands) > 1 and operands[0] != "-":
        call.shell.at_exit.append(operands[0])
