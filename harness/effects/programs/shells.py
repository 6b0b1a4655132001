"""Shells given text to run: `bash -c`, `eval`, a heredoc, a script."""

from __future__ import annotations

from harness.effects.options import Options
from harness.effects.programs import program
from harness.effects.values import loaded, spaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.effects.invocation import Invocation


@program("sh bash zsh dash ksh ash mksh fish")
def shell(call: Invocation) -> None:
    args = ["-" + arg[1:] if arg in ("+e", "+x", "+u", "+o") else arg for arg in call.args]
    options = Options(args, valued="-o -O --rcfile --init-file", ordered=True)
    operands = options.operands[1:] if options.operands[:1] == ["-"] else options.operands
    if options.has("-n --version --help"):
        return
    if options.has("-c"):
        call.run_shell((operands or [""])[0], operands[1:])
    elif not operands or options.has("-s") or options.operands[0] == "-":
        text, call.stdin = call.stdin or "", None
        call.run_shell(text, ["sh", *operands])
    else:
        call.run_shell(call.read(operands[0]), operands, script=call.path(operands[0]))


@program("eval")
def eval_(call: Invocation) -> None:
    _in_this_shell(call, spaced(call.args))


@program("source .")
def source(call: Invocation) -> None:
    if call.args:
        _in_this_shell(call, call.read(call.args[0]))


def _in_this_shell(call: Invocation, text: str) -> None:
    call.executes(text)
    call.shell.text(loaded(text))
    call.shell.leaving = "" if call.shell.leaving == "return" else call.shell.leaving
    call.output = ""
