"""What a trace prints: the shell's `set -x`, or a client's verbose mode."""

from __future__ import annotations

from harness.guard.effects.model import CONVERSATION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from harness.guard.effects.interpreter import Interpreter


def trace(shell: Interpreter, values: Iterable[str]) -> None:
    """Record that these values are printed among the errors, unless those go to a file."""
    for value in values if shell.shows_errors else ():
        shell.flow(value, CONVERSATION, is_traced=True)
