"""The user's shell may be bash or zsh, so a command on which they differ has the effects of both."""

from __future__ import annotations

from harness.guard.effects.interpreter import Interpreter
from harness.guard.effects.model import Site
from harness.guard.effects.values import Stream
from harness.guard.shell import ZSH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.model import Effect
    from harness.workspace import Workspace


def with_zsh_reading(
    effects: list[Effect], workspace: Workspace, walk: Callable[[Interpreter], object]
) -> list[Effect]:
    """Bash's `effects`, with those that `walk` has only in zsh put in at their place in the order."""
    shell = Interpreter(workspace, ZSH)
    walk(shell)
    places: dict[object, list[int]] = {}
    for index in reversed(range(len(effects))):
        places.setdefault(_identity(effects[index]), []).append(index)
    merged: list[Effect] = []
    taken = 0
    for effect in shell.finish():
        twins = places.get(_identity(effect))
        if twins:
            end = max(twins.pop() + 1, taken)
            merged += effects[taken:end]
            taken = end
        else:
            merged.append(effect)
    return merged + effects[taken:]


def _identity(effect: Effect) -> object:
    return type(effect), tuple([(name, _comparable(value)) for name, value in sorted(vars(effect).items())])


def _comparable(value: object) -> object:
    if isinstance(value, Site):
        return value.cwd, value.host, value.script, _comparable(list(value.switched.values()))
    if isinstance(value, Stream) and value.load:  # two of them may come to different texts
        return id(value)
    if isinstance(value, (list, tuple)):
        return tuple(map(_comparable, value))
    if hasattr(value, "branch"):  # a checkout
        return getattr(value, "root", ""), value.branch
    return value if isinstance(value, (str, int, type(None))) else id(value)
