"""Tool call to effects: one list, whichever tool and however the command is spelled."""

from __future__ import annotations

from harness import LimitError
from harness.clients import toolcall
from harness.clients.event import workspace_in
from harness.guard.effects.model import UNKNOWN, Action, Delete, Effect, Site, Write
from harness.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.interpreter import Interpreter

MAX_COMMAND = 1 << 22


def effects_of(call: toolcall.ToolCall, workspace: Workspace) -> list[Effect]:
    if isinstance(call, toolcall.Shell):
        return _shell_effects(call, workspace)
    if isinstance(call, toolcall.Patch):
        return walked(workspace, [call.command], lambda shell: shell.run(["apply_patch", call.command], {}))
    if isinstance(call, toolcall.Mcp):
        own = _mcp_effects(call, workspace) if call.statements or call.commands or call.destroys else []
        return own + [effect for part in call.parts for effect in effects_of(part, workspace)]
    effects = _own_effects(call, workspace)
    for effect in effects:
        effect.by, effect.site = call.tool, Site(workspace.cwd, {})
    return effects


def _shell_effects(call: toolcall.Shell, workspace: Workspace) -> list[Effect]:
    command = call.command
    if call.folder:
        from harness.guard.effects.file_tools import located
        from harness.text.shell_quotes import in_quotes

        command = f"cd {in_quotes(located(call.folder, workspace))} || exit\n{command}"
    effects = command_effects(command, workspace)
    if call.stays_open:
        from harness.guard.effects.interactive import left_waiting

        effects += left_waiting(call.command, effects)
    return effects


def _mcp_effects(call: toolcall.Mcp, workspace: Workspace) -> list[Effect]:
    from harness.guard.effects.mcp import walk_tool

    return walked(workspace, call.statements + call.commands, lambda shell: walk_tool(shell, call))


def _own_effects(call: toolcall.ToolCall, workspace: Workspace) -> list[Effect]:
    """The effects of a tool that does its work without a shell."""
    if isinstance(call, (toolcall.Edit, toolcall.Read, toolcall.Search, toolcall.Upload, toolcall.Delete)):
        from harness.guard.effects.file_tools import file_effects

        return file_effects(call, workspace)
    if isinstance(call, toolcall.RemoveWorktree):
        from harness.guard.effects.worktree_tool import removal_effects

        return removal_effects(call, workspace)
    return [Action("unreadable", call.what)] if isinstance(call, toolcall.Unreadable) else []


def command_effects(command: str, workspace: Workspace) -> list[Effect]:
    return walked(workspace, [command], lambda shell: shell.text(command))


def walked(workspace: Workspace, texts: list[str], walk: Callable[[Interpreter], object]) -> list[Effect]:
    """The effects of `walk` in a new shell: bash, and zsh too if they differ on it. `texts` are what it will read."""
    from harness.guard.effects.interpreter import Interpreter

    if sum(map(len, texts)) > MAX_COMMAND:
        raise LimitError(f"it is longer than {MAX_COMMAND >> 20} MB")
    shell = Interpreter(workspace)
    walk(shell)
    effects = shell.finish()
    if shell.shells_differ:
        from harness.guard.effects.zsh.second_reading import with_zsh_reading

        return with_zsh_reading(effects, workspace, walk)
    return effects


def targets(command: str, cwd: str) -> list[str]:
    """The paths that a command would write or delete, as far as they can be worked out."""
    import os

    effects = command_effects(command, workspace_in(os.path.abspath(cwd), dict(os.environ)))
    paths = [effect.path for effect in effects if isinstance(effect, (Write, Delete))]
    return [path for path in dict.fromkeys(paths) if UNKNOWN not in path]
