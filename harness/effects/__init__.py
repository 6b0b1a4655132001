"""Tool call to effects: one list, whichever tool and however the command is spelled."""

from __future__ import annotations

from harness import UNREAD, LimitError, disk
from harness.effects.model import CONVERSATION, GAP, Action, Delete, Effect, Read, Site, Write
from harness.effects.values import stream
from harness.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from harness.effects.interpreter import Interpreter

MAX_COMMAND = 1 << 22
EDITING_TOOLS = {"Write": "replace", "Edit": "edit", "MultiEdit": "edit", "NotebookEdit": "edit"}


def effects_of(tool: str, given: dict[str, Any], workspace: Workspace) -> list[Effect]:
    def field(*names: str) -> str:
        return next((given[name] for name in names if isinstance(given.get(name), str)), "")

    if UNREAD in given:
        raise LimitError(f"its input is larger than {given[UNREAD]} MB")
    if tool in ("Bash", "Monitor"):
        return command_effects(field("command"), workspace)
    if tool == "apply_patch":
        patch = field("command", "patch", "input")
        return walked(workspace, [patch], lambda shell: shell.run([tool, patch], {}))
    if tool.startswith("mcp__"):
        from harness.effects.mcp import mcp_effects

        return mcp_effects(tool, given, workspace)
    named = field("file_path", "notebook_path", "path")
    if named == "~" or named.startswith("~/"):
        named = workspace.home + named[1:]
    path = workspace.real(disk.join(workspace.cwd, named.replace(GAP, "")))
    effects: list[Effect] = []
    if tool in EDITING_TOOLS and named:
        write = Write(path, EDITING_TOOLS[tool])
        write.content = field("content") if tool == "Write" else stream(load=lambda: _edited(path, given))
        effects = [write]
    elif tool == "Read" and named:
        effects = [Read("file", path, CONVERSATION)]
    elif tool == "Grep" and field("output_mode") == "content":
        reached = [("file", path)]
        if disk.kind(path) == disk.FOLDER:
            from harness.effects.search import Selection, line_test, secrets_reached

            selection = Selection(field("glob").split(), [], opens_ignored=False)
            test = line_test([field("pattern")], "extended", ignore_case=bool(given.get("-i")))
            reached = secrets_reached(workspace, path, selection, test)
        effects = [Read(origin, subject, CONVERSATION) for origin, subject in reached]
    elif tool == "PowerShell":
        effects = [Action("unreadable", "run PowerShell, which the guard cannot judge")]
    for effect in effects:
        effect.by, effect.site = tool, Site(workspace.cwd, {})
    return effects


def _edited(path: str, given: dict[str, Any]) -> str:
    """The file's text after an Edit or a MultiEdit."""
    text = disk.read_text(path)
    edits = given.get("edits") or [given]
    if not isinstance(edits, list) or not all(isinstance(edit, dict) for edit in edits):
        return GAP
    for edit in edits:
        old, new = str(edit.get("old_string", "")), str(edit.get("new_string", GAP))
        text = text.replace(old, new, -1 if edit.get("replace_all") else 1) if old in text else text + new
    return text


def command_effects(command: str, workspace: Workspace) -> list[Effect]:
    return walked(workspace, [command], lambda shell: shell.text(command))


def walked(workspace: Workspace, texts: list[str], walk: Callable[[Interpreter], object]) -> list[Effect]:
    """The effects of `walk` in a new shell. `texts` are what it will read."""
    from harness.effects.interpreter import Interpreter

    if sum(map(len, texts)) > MAX_COMMAND:
        raise LimitError(f"it is longer than {MAX_COMMAND >> 20} MB")
    shell = Interpreter(workspace)
    walk(shell)
    return shell.finish()


def targets(command: str, cwd: str) -> list[str]:
    """The paths that a command would write or delete, as far as they can be worked out."""
    import os

    effects = command_effects(command, Workspace(os.path.abspath(cwd), dict(os.environ)))
    paths = [effect.path for effect in effects if isinstance(effect, (Write, Delete))]
    return [path for path in dict.fromkeys(paths) if GAP not in path]
