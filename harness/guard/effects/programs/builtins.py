"""The shell's own commands: they change the folder, the variables and the way on."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.expansion import one_word_a_line
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.scope import OPTION
from harness.guard.effects.values import Stream, each_line, holds_settings, loaded, sources_of, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

ZSH_OPTIONS = ("extendedglob", "shwordsplit", "ksharrays", "globsubst", "rcexpandparam")


@program("cd pushd chdir")
def cd(call: Invocation) -> None:
    shell = call.shell
    options = Options(call.args)
    target = (options.operands or [shell.scope.text("HOME") or UNKNOWN])[0]
    if isinstance(target, Stream):  # with nothing in it, an unquoted one leads home
        target = loaded(target).strip("\n") or UNKNOWN
    target = shell.scope.text("OLDPWD") or UNKNOWN if target == "-" else target.strip("\n")
    before = shell.site
    if len(options.operands) == 2 and shell.is_zsh():  # `cd old new` swaps a part of the path
        target = before.cwd.replace(target, options.operands[1], 1) if target in before.cwd else UNKNOWN
    if "\n" in target or UNKNOWN in target:
        folder = call.path(target if "\n" not in target else UNKNOWN)
    else:  # `..` undoes the last step as typed, even one through a symlink
        folder = call.path(target) if options.has("-P") else disk.normal(disk.join(before.cwd, target))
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
    """Alone or with -p. The interpreter takes those that assign."""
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
    for name in options.values("-o"):
        set_option(call, name, True)
    if options.has("-A"):  # zsh's `set -A name item…`
        call.shell.scope[options.value("-A")], call.output = options.operands, ""
        return
    if options.has("-e") or "errexit" in options.values("-o") or "+e" in call.args:
        call.shell.scope["-e"] = "" if "+e" in call.args else "on"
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
    if name in ("globdots", "nullglob") or (name in ZSH_OPTIONS and call.shell.is_zsh()):
        call.shell.scope[OPTION + name] = "on" if on else ""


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
        call.shell.scope[name + "()" if "-f" in call.args else name] = None if "-f" in call.args else ""


@program("read mapfile readarray getopts let")
def read(call: Invocation) -> None:
    """The variable stands for every line of the input."""
    options = Options(call.args, valued="-a -d -i -n -N -p -u" + " -t" * (call.name == "read"))
    names = [name.partition("=")[0].strip("+- ") for name in options.operands + options.values("-a")] or ["REPLY"]
    given = UNKNOWN if call.stdin is None or call.name in ("getopts", "let") else call.stdin
    lines = (
        stream(sources_of(given), lambda: given)
        if isinstance(given, Stream) or "\n" in given.strip()
        else given.strip()
    )
    for index, name in enumerate(names):
        value = lines
        if len(names) > 1:
            separator = call.env.get("IFS", "")[:1] or None
            value = each_line(lines, lambda line, i=index, by=separator: [*line.split(by, len(names) - 1)[i:], ""][0])  # type: ignore[misc]
            if (index, separator) == (0, "=") and isinstance(value, Stream) and holds_settings(value):
                value = stream(load=value.load)  # a setting's name, without its value
        if options.has("-A"):  # zsh's -a
            call.shell.scope[name] = words_of(call, value)
            continue
        call.shell.scope[name] = [value] if call.name in ("mapfile", "readarray") or options.has("-a") else value
    call.output = ""


def words_of(call: Invocation, line: str) -> list[str]:
    if isinstance(line, Stream):
        return [one_word_a_line(line)]
    return line.split(call.env.get("IFS", "")[:1] or None)


@program("trap")
def trap(call: Invocation) -> None:
    operands = Options(call.args, ordered=True).operands
    if len(operands) > 1 and operands[0] != "-":
        call.shell.at_exit.append(operands[0])
