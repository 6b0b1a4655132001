"""What the tools do that name one file or folder: edit, read, search, upload and delete."""

from __future__ import annotations

from harness.base import disk
from harness.clients import toolcall
from harness.guard.effects.model import CONVERSATION, NETWORK, UNKNOWN, Delete, Read, Write
from harness.guard.effects.values import stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.model import Effect
    from harness.workspace import Workspace


def file_effects(call: toolcall.ToolCall, workspace: Workspace) -> list[Effect]:
    if isinstance(call, toolcall.Search):
        return [effect for path in call.paths for effect in _searched(call, path, workspace)]
    path = workspace.real(located(call.path, workspace), follow=not isinstance(call, toolcall.Delete))
    if isinstance(call, toolcall.Edit):
        return [_write(call, path)]
    if isinstance(call, toolcall.Delete):
        return [Delete(path, sweeping=disk.kind(path) == disk.FOLDER)]
    if isinstance(call, toolcall.Upload):
        from harness.guard.effects.publishing import secrets_published

        return [Read("file", path, NETWORK), *secrets_published(workspace, path)]
    return [Read("file", path, CONVERSATION)]


def located(path: str, workspace: Workspace) -> str:
    """The absolute form of a path that a client gave."""
    return disk.join(workspace.cwd, disk.from_home(path, workspace.home).replace(UNKNOWN, ""))


def _searched(call: toolcall.Search, named: str, workspace: Workspace) -> list[Effect]:
    from harness.guard.effects.search_tool import secrets_shown

    path = workspace.real(located(named, workspace))
    if disk.kind(path) != disk.FOLDER:
        return [Read("file", path, CONVERSATION)]
    return [Read(origin, subject, CONVERSATION) for origin, subject in secrets_shown(call, path, workspace)]


def _write(call: toolcall.Edit, path: str) -> Write:
    def edited() -> str:
        text, _ = call.applied_to(disk.read_text(path))
        return text if call.replacements else text + UNKNOWN

    write = Write(path, "edit" if call.content is None else "replace")
    write.content = stream(load=edited) if call.content is None else call.content
    return write
