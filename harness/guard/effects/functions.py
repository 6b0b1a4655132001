"""Calling a shell function."""

from __future__ import annotations

from harness.guard.effects.model import Action
from harness.guard.effects.values import stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.interpreter import Interpreter, Status
    from harness.guard.effects.scope import Key, Value
    from harness.guard.shell.nodes import Function


def call_function(shell: Interpreter, function: Function, args: list[str], env: dict[str, str]) -> Status:
    """Walk the function's body. A call from inside itself is not walked again."""
    if function.name in shell.active:
        if shell.stdin is not None and len(shell.active) == 1 and not args:
            shell.effects.append(shell.stamp(Action("halt", "start copies of itself without end"), function.name))
        shell.output.append(stream())
        return None
    shell.scope.enter()
    shell.scope.export(env)
    shell.scope["@"] = args
    shell.active.append(function.name)
    status = shell.command(function.body)
    shell.active.pop()
    shell.scope.update(_outliving(shell.scope.leave(), env))
    if shell.leaving == "return":
        shell.leaving, status = "", None
    return status


def _outliving(frame: dict[Key, Value], env: dict[str, str]) -> dict[Key, Value]:
    """What a call has set, without its arguments, its own environment and its local variables."""
    marks = [key for key in frame if isinstance(key, tuple) and key[0] == "local"]
    own = {"@", *env, *marks, *[name for _, name in marks]}
    return {key: value for key, value in frame.items() if key not in own}
