"""VS Code's Local agent, which runs Copilot CLI's hooks with tools of its own. Built from its documents and source."""

from __future__ import annotations

from harness.clients.copilot import Copilot
from harness.clients.model import Client
from harness.clients.tools import fields_of, items_of, literal_pattern, path_of_uri

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.event import Event
    from harness.clients.model import Payload, Reply

# `apply_patch` needs no other name, and `other_tools` reads `multi_replace_string_in_file` and the MCP tools.
TOOLS = {
    "read_file": "Read",
    "create_file": "Write",
    "replace_string_in_file": "Edit",
    "insert_edit_into_file": "Edit",
    "edit_notebook_file": "NotebookEdit",
}


class VsCode(Copilot):
    title = "VS Code"
    reports_exit_codes = False
    search_shows_lines = True

    def translate(self, payload: Payload) -> Payload:
        common = super().translate({**payload, "transcript_path": ""})
        common["transcript_path"] = ""  # we do not read its format
        tool, given = common.get("tool_name"), common.get("tool_input")
        if isinstance(tool, str) and isinstance(given, dict):
            common["tool_name"], common["tool_input"] = _common_call(tool, given)
        return common

    def reply(self, event: Event, event_name: str) -> Reply:
        """It reads only the nested form."""
        return Client.reply(self, event, event_name)


def _common_call(tool: str, fields: Payload) -> tuple[str, Payload]:
    if tool == "run_in_terminal":
        in_background = fields.get("isBackground") or fields.get("mode") == "async"
        return "Bash", {**fields, "run_in_background": bool(in_background)}
    if tool == "grep_search":
        return "Grep", _search(fields)
    if tool == "memory":  # its paths and commands are those of a store of VS Code's own
        return "TodoWrite", {}
    if tool == "create_directory":
        return tool, {"path": fields.get("dirPath")}
    if tool == "create_and_run_task" and isinstance(fields.get("task"), dict):
        return tool, {**fields["task"], "cwd": fields.get("workspaceFolder")}
    if tool in ("editFiles", "edit_files"):
        return "edit_files", {"paths": [_file(path) for path in items_of(fields.get("files"))]}
    if tool == "multi_replace_string_in_file":
        return tool, {"replacements": [_with_file(fields_of(step)) for step in items_of(fields.get("replacements"))]}
    return (TOOLS[tool], _with_file(fields)) if tool in TOOLS else (tool, fields)


def _with_file(fields: Payload) -> Payload:
    return {**fields, "file_path": _file(fields.get("filePath")), "filePath": None}


def _file(path: object) -> object:
    """The path of a file that may be given as a URI."""
    return path_of_uri(path) if isinstance(path, str) else path


def _search(fields: Payload) -> Payload:
    """The input for a search that shows the same. `includePattern` is a glob, or a file's or folder's path."""
    query, included = fields.get("query"), fields.get("includePattern")
    if isinstance(query, str) and not fields.get("isRegexp"):
        query = literal_pattern(query)
    if not isinstance(included, str):
        return {"pattern": query, "-i": True}
    from harness.base.path_globs import split_glob

    path, glob = split_glob(included)
    return {"pattern": query, "-i": True, "path": path, "glob": glob}


VS_CODE = VsCode()
