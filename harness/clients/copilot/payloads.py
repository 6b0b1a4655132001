"""Copilot CLI's payloads in the common spelling. Its tools have Claude Code's names, and `tools` knows their keys."""

from __future__ import annotations

from harness.clients.model import exit_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.model import Payload

CAMEL_CASE = {"sessionId": "session_id", "transcriptPath": "transcript_path"}  # which a few events keep
EDITOR_COMMANDS = {"view": "Read", "create": "Write"}  # of the one tool that some models have for all file work
EXIT_MARK = " completed with exit code "


def translate(payload: Payload) -> Payload:
    common = {CAMEL_CASE.get(key, key): value for key, value in payload.items()}
    if common.get("parent_agent_id"):
        common["parent_session_id"] = common["parent_agent_id"]
    if common.get("source") == "new":
        common["source"] = "startup"
    tool, given, result = common.get("tool_name"), common.get("tool_input"), common.get("tool_result")
    text = str(result.get("text_result_for_llm") or "") if isinstance(result, dict) else None
    fields = given if isinstance(given, dict) else {}
    if tool == "Bash":
        if fields.get("mode") == "async":
            common["tool_input"] = {**fields, "run_in_background": True}
        if text is not None:
            common.update(command_result(text))
    elif tool == "exit_plan_mode" and text and text.startswith("Plan approved"):  # a refused one is a success too
        common["tool_name"] = "ExitPlanMode"
    elif tool == "Edit":
        common["tool_name"] = EDITOR_COMMANDS.get(str(fields.get("command")), tool)
    elif isinstance(tool, str):
        common["tool_name"] = with_server_marked(tool)
    return common


def command_result(text: str) -> Payload:
    """How a command went. Only the text's last line tells: `<shellId: 2 completed with exit code 1>`."""
    output, _, last = text.rstrip().rpartition("\n")
    start, _, code = last.rstrip(">").rpartition(EXIT_MARK)
    if not (start.startswith("<shellId: ") and code.isdecimal()):  # it goes on in the background
        return {"tool_response": {"stdout": text, "backgroundTaskId": "unknown"}}
    return {"tool_response": {"stdout": output}} if code == "0" else {"error": exit_error(code, output)}


def with_server_marked(tool: str) -> str:
    """An MCP tool's `<server>-<tool>` as `mcp__<server>__<tool>`. No built-in tool has a hyphen.

    Both parts may have hyphens. A tool's name is taken to have either those or underscores.
    """
    if "-" not in tool or tool.startswith("mcp_"):
        return tool
    server, _, name = tool.rpartition("-")
    if "_" not in name:
        server, _, name = tool.partition("-")
    return f"mcp__{server}__{name}"
