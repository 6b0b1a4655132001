"""Shells given text to run: `bash -c`, `eval`, a heredoc, a script."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.interpreter import DECLARATIONS
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.scope import XTRACE
from harness.guard.effects.values import joined, loaded, spaced
from harness.guard.shell import BASH, ZSH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.scope import Key, Value

DIALECTS = {"zsh": ZSH, "bash": BASH, "sh": BASH, "dash": BASH}
SETTINGS_FILES = ("activate", "nvm.sh")  # like env files, sourced for their variables and functions alone


@program("sh bash zsh dash ksh ash mksh fish")
def shell(call: Invocation) -> None:
    options = _shell_options(call.args)
    operands = options.operands[1:] if options.operands[:1] == ["-"] else options.operands
    if options.has("-n --version --help"):
        return
    start = _start_up(options)

    def run(text: str, args: list[str]) -> None:
        call.run_shell(joined([start, text]) if start else text, args, dialect=DIALECTS.get(call.name, ""))

    if options.has("-c"):
        run((operands or [""])[0], operands[1:])
        return
    from harness.guard.effects.scripts import run_script, run_stdin

    if not operands or options.has("-s") or options.operands[0] == "-":
        run_stdin(call, lambda text: run(text, ["sh", *operands]))
    else:
        run_script(call, operands[0], operands[1:], lambda text: run(text, operands))


def _shell_options(args: list[str]) -> Options:
    """A shell's options. One that starts with a plus is read as if with a dash, or left out."""
    dashed = ["-" + arg[1:] if arg in ("+u", "+o") else arg for arg in args if arg not in ("+e", "+x")]
    return Options(dashed, valued="-o -O --rcfile --init-file", ordered=True)


def _start_up(options: Options) -> str:
    """The commands that do what a shell's options do."""
    lines = [f"set {switch}\n" for switch in ("-e", "-x") if options.has(switch)]
    return "".join(lines + [f"setopt {name}\n" for name in options.values("-o -O") if name.isidentifier()])


@program("eval")
def eval_(call: Invocation) -> None:
    from harness.guard.shell.plain import plain_words

    text = spaced(call.args)
    call.executes(text)
    words = plain_words(text)
    if words and words[0] not in DECLARATIONS:  # reading them again would change nothing
        call.shell.run(words, {})
    else:
        call.shell.text(loaded(text))
    call.output = ""


@program("source .")
def source(call: Invocation) -> None:
    from harness.guard.effects.scripts import run_script

    if not call.args:
        return
    shell, (name, *args) = call.shell, call.args

    def walk(text: str) -> None:
        own: dict[Key, Value] = {"BASH_SOURCE": name, "@": args} if args else {"BASH_SOURCE": name}
        outer, script = {key: shell.scope.get(key) for key in own}, shell.site.script
        shell.scope.update(own)
        shell.site = call.site
        shell.text(text)
        shell.scope.update(outer)
        shell.site = shell.site.in_script(script)
        shell.leaving = "" if shell.leaving == "return" else shell.leaving

    base = disk.name(name)
    is_env = False
    if "env" in base.lower():  # most calls source `activate`, and need not load this
        from harness.workspace.secrets import is_env_file

        is_env = is_env_file(name)
    is_settings = is_env or base in SETTINGS_FILES or base.startswith("activate.")
    is_start_up = base.startswith(".") and disk.parent(call.path(name, follow=False)) == shell.workspace.home
    call.output = ""
    if is_env:
        from harness.guard.effects.env_files import note_sourced

        note_sourced(call, name)
    if is_settings and shell.scope.get(XTRACE):
        from harness.guard.effects.traces import trace

        trace(shell, [call.read(name)])
    run_script(call, name, args, walk, read=not (is_settings or is_start_up))
