"""Tilde expansion: `~`, `~+`, `~-`, `~user`, and zsh's named folders."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.shell.nodes import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.shell.nodes import Parts


def with_folder(shell: Interpreter, start: str, parts: Parts) -> Parts:
    """The parts of a word, with the tilde in `start`, the text of the first, expanded if the shell would."""
    before, _, after = start.partition("~")
    name, slash, rest = after.partition("/")
    starts_value = not before or (before.endswith("=") and before[:-1].isidentifier())
    folder = _folder(shell, name) if starts_value and (slash or len(parts) == 1) else None
    return parts if folder is None else [Text(before + folder, True), Text(slash + rest, False), *parts[1:]]


def _folder(shell: Interpreter, name: str) -> str | None:
    """The folder that `~name` stands for, if any."""
    scope = shell.scope
    if name == "+":
        return shell.site.cwd
    if name in ("", "-", scope.text("USER")):
        return scope.text("OLDPWD" if name == "-" else "HOME") or UNKNOWN
    if scope.text(name).startswith("/") and shell.is_zsh():
        return scope.text(name)
    import pwd

    try:
        return pwd.getpwnam(name).pw_dir
    except (KeyError, ValueError):
        return None
