"""Tool call to effects: one list, whichever tool and however the command is spelled."""

from __future__ import annotations

from harness import LimitError, disk
from harness.effects.model import CONVERSATION, GAP, Action, Delete, Effect, Read, Site, Write
from harness.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_COMMAND = 1 << 22
EDITING_TOOLS = {"Write": "replace", "Edit": "edit", "MultiEdit": "edit", "NotebookEdit": "edit"}


def effects_of(tool: str, given: dict[str, Any], workspace: Workspace) -> list[Effect]:
    def field(*names: str) -> str:
        return next((given[name] for name in names if isinstance(given.get(name), str)), "")

    if tool in ("Bash", "Monitor"):
        return command_effects(field("command"), workspace)
    named = field("file_path", "notebook_path", "path")
    if named == "~" or named.startswith("~/"):
        named = workspace.home + named[1:]
    path = workspace.real(disk.join(workspace.cwd, named.replace(GAP, "")))
    effect: Effect
    if tool in EDITING_TOOLS and named:
        effect = Write(path, EDITING_TOOLS[tool])
    elif tool == "Read" and named:
        effect = Read("file", path, CONVERSATION)
    elif tool == "Grep" and field("output_mode") == "content":
        effect = Read("file", path, CONVERSATION)
    elif tool == "PowerShell":
        effect = Action("unreadable", "run PowerShell, which the guard cannot judge")
    else:
        return []
    effect.by, effect.site = tool, Site(workspace.cwd, {})
    return [effect]


def command_effects(command: str, workspace: Workspace) -> list[Effect]:
    from harness.effects.interpreter import Interpreter

    if len(command) > MAX_COMMAND:
        raise LimitError(f"it is longer than {MAX_COMMAND >> 20} MB")
    shell = Interpreter(workspace)
    shell.text(command)
    return shell.finish()


def targets(command: str, cwd: str) -> list[str]:
    """The paths that a command would write or delete, as far as they can be worked out."""
    import os

    effects = command_effects(command, Workspace(os.path.abspath(cwd), dict(os.environ)))
    paths = [effect.path for effect in effects if isinstance(effect, (Write, Delete))]
    return [path for path in dict.fromkeys(paths) if GAP not in path]
