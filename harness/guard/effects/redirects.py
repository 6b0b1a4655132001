"""Redirections: the files they write, and what they feed to a command and take from it."""

from __future__ import annotations

from harness.guard.effects import expansion
from harness.guard.effects.invocation import Invocation
from harness.guard.effects.model import CONVERSATION, UNKNOWN
from harness.guard.effects.values import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.interpreter import Interpreter, Status
    from harness.guard.shell.nodes import Redirect

WRITES = {">": "replace", ">&": "replace", "&>": "replace", ">>": "append", "&>>": "append", "<>": "touch"}


def redirected(shell: Interpreter, redirects: list[Redirect], program: str, walk: Callable[[], Status]) -> Status:
    stdin = shell.stdin
    feeds_pipe = redirects is shell.before_pipe
    inputs: list[str] = []
    receivers: list[Callable[[str], None]] = []  # what takes the command's output in place of the pipe
    for redirect in redirects:
        if redirect.operator in ("<<", "<<-", "<<<"):
            text = expansion.text(shell, redirect.target.parts)
            inputs.append(joined([text, "\n"]) if redirect.operator == "<<<" else text)
        else:
            _open(shell, redirect, program, inputs, receivers)
        shell.stdin = inputs[-1] if inputs else stdin
    if len(inputs) > 1 and shell.is_zsh():  # zsh reads every input, and writes to the pipe as well as to the files
        shell.stdin = joined(inputs)
    if receivers and feeds_pipe and shell.is_zsh():
        receivers.append(shell.output.append)
    if receivers:
        status, output = shell.captured(walk)
        for receive in receivers:  # all of them, as in zsh
            receive(output)
    else:
        status = walk()
    shell.stdin = stdin
    return status


def _open(
    shell: Interpreter, redirect: Redirect, program: str, inputs: list[str], receivers: list[Callable[[str], None]]
) -> None:
    """Read or write the redirection's target, and add to `inputs` or `receivers`."""
    operator = redirect.operator
    call = Invocation(shell, [program], {})
    call.by = f"{program} {operator}".strip()
    is_stdout = redirect.descriptor in ("", "1") and operator[-1] != "<"
    for target in expansion.arguments(shell, [redirect.target]):
        if target.startswith("/dev/tcp/") and program.endswith("sh"):
            call.act("expose", f"give a shell on this machine to {target[9:]}")
        if operator == "<":
            inputs.append(call.read(target))
        elif operator == "<&" or (operator == ">&" and (target.rstrip("-").isdecimal() or target in ("-", UNKNOWN))):
            if is_stdout and target == "2":
                receivers.append(lambda output: shell.flow(output, CONVERSATION))
        elif is_stdout:
            receivers.append(call.open(target, WRITES[operator]))
        else:
            call.write(target, WRITES[operator])
