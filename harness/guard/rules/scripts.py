"""Whether the script that an effect comes from is one that the user has reviewed."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Write
from harness.workspace.committed import is_committed
from harness.workspace.status import read_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.model import Effect
    from harness.guard.rules.model import JudgedCall


def is_written(path: str, effects: list[Effect]) -> bool:
    """Whether the call changes the file's content."""
    return any(isinstance(effect, Write) and effect.path == path and effect.how != "mode" for effect in effects)


def in_reviewed_script(effect: Effect, call: JudgedCall) -> bool:
    """Whether the command is in a script that is committed and unchanged. There, only definite findings count."""
    script = effect.site.script
    if not script.startswith("/") or UNKNOWN in script or is_written(script, call.effects):
        return False
    repository = call.workspace.repository(script)
    if not repository or not disk.kind(script):
        return False
    return is_committed(repository, script) or read_status(repository, [script], ignored=True) == []
