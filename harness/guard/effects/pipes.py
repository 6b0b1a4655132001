"""A pipeline of several commands."""

from __future__ import annotations

from harness.guard.effects.scope import DIALECT
from harness.guard.shell import EITHER, ZSH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.interpreter import Interpreter, Status
    from harness.guard.shell.nodes import Command


def run_pipeline(shell: Interpreter, commands: list[Command]) -> None:
    """Walk each command, with the output of the one before as its input."""
    stdin = shell.stdin
    for command in commands[:-1]:
        shell.stdin = _output_of(shell, command)
    if shell.scope.get(DIALECT) == ZSH:  # which runs the last command itself
        shell.command(commands[-1])
        shell.leaving = ""
    else:
        shell.subshell(lambda: _run_last(shell, commands[-1]))
    shell.stdin = stdin


def _output_of(shell: Interpreter, command: Command) -> str:
    shell.before_pipe = getattr(command, "redirects", None)
    _, output = shell.captured(lambda: shell.subshell(lambda: shell.command(command)))
    return output


def _run_last(shell: Interpreter, command: Command) -> Status:
    """Walk the end of a pipeline in bash, and note what zsh would keep of it."""
    cwd = shell.site.cwd
    shell.command(command)
    if shell.scope.get(DIALECT) == EITHER:
        shell.set_in_pipelines.update(shell.scope.set_in_frame())
    if shell.site.cwd != cwd:
        shell.is_zsh()
    return None
