"""What the plugin sends, in the common spelling.

A payload has `opencode_version`, `cwd`, `database`, `session_id` and OpenCode's own record of the `session`. That of a
call adds `tool_use_id`, OpenCode's `tool_name` and `tool_input`, and afterwards a `result`: `metadata`, `output` and
`error`.
"""

from __future__ import annotations

from harness.clients.model import UNREAD, exit_error
from harness.clients.tools import fields_of, literal_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.model import Payload

TOOLS = {
    "bash": "Bash",
    "shell": "Bash",
    "write": "Write",
    "edit": "Edit",
    "read": "Read",
    "grep": "Grep",
    "apply_patch": "apply_patch",
    "patch": "apply_patch",
    "task": "Agent",
    "subagent": "Agent",
    "skill": "Skill",
    "glob": "Glob",
    "webfetch": "WebFetch",
    "websearch": "WebSearch",
    "question": "AskUserQuestion",
    "todowrite": "TodoWrite",
    "execute": "exec",  # JavaScript with no access to files. Each tool that it calls comes to the guard
}
# By tool, the fields that OpenCode reads, and their common names. Any other would mislead the guard.
FIELDS = {
    "Bash": {"command": "command", "workdir": "working_directory", "background": "run_in_background"},
    "Write": {"content": "content"},
    "Edit": {"oldString": "old_string", "newString": "new_string", "replaceAll": "replace_all"},
    "Read": {},
    "Grep": {"pattern": "pattern", "path": "path", "include": "glob"},
    "apply_patch": {"patchText": "command"},
}
# A tool of the user's own may start with one of these. A server's name hardly does.
VERBS = frozenset(
    "write create save edit replace append delete remove rm drop read view run exec execute move copy apply".split()
)


def translate(payload: Payload) -> Payload:
    common = {**payload, **_session(payload), "version": str(payload["opencode_version"])}
    if isinstance(payload.get("prompt"), str):
        common["prompt"] = as_typed(payload["prompt"])
    tool = payload.get("tool_name")
    if isinstance(tool, str):
        version = payload["opencode_version"]
        common["tool_name"], common["tool_input"] = common_call(tool, payload.get("tool_input"), version)
        if version != 1 and tool not in TOOLS:  # all calls of one `execute` have its id
            common["tool_use_id"] = ""
        if "result" in payload:
            common.update(_outcome(common["tool_name"], fields_of(payload["result"])))
    return common


def common_call(tool: str, given: object, version: int) -> tuple[str, object]:
    """A call's tool and input under their common names."""
    name, fields = TOOLS.get(tool) or _other_tool(tool), fields_of(given)
    if name not in FIELDS or not fields or UNREAD in fields:
        return name, given
    common = {new: fields[old] for old, new in FIELDS[name].items() if old in fields}
    if name in ("Write", "Edit", "Read"):
        usual, other = ("filePath", "path") if version == 1 else ("path", "filePath")
        common["file_path"] = fields.get(usual, fields.get(other))
    if name == "Edit" and common.get("old_string") == "":  # it makes the file, with this text
        return "Write", {"file_path": common["file_path"], "content": common.get("new_string")}
    if name == "Grep":
        common["-i"] = fields.get("caseSensitive") is False
        if fields.get("literal") and isinstance(common.get("pattern"), str):
            common["pattern"] = literal_pattern(common["pattern"])
    return name, common


def as_typed(prompt: str) -> str:
    """A prompt without the quotes that `opencode run` puts around an argument with a space."""
    inner = prompt[1:-1]
    is_quoted = prompt[:1] == prompt[-1:] == '"' and " " in inner and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if is_quoted else prompt


def _other_tool(tool: str) -> str:
    """Nothing marks an MCP tool, which is `<server>_<tool>`. The guard must not take the server's name for a verb."""
    server, _, rest = tool.partition("_")
    return f"mcp__{server}__{rest}" if rest and server not in VERBS else tool


def _session(payload: Payload) -> Payload:
    record = fields_of(payload.get("session"))
    has_history = any(fields_of(record.get("tokens")).get(kind) for kind in ("input", "output"))
    fields = {"source": payload.get("source") or ("resume" if has_history else "startup")}
    if payload.get("database"):
        fields["transcript_path"] = f"{payload['database']}/{record.get('parentID') or payload.get('session_id')}"
    if record.get("parentID"):
        fields["parent_session_id"] = record["parentID"]
        fields["agent_id"], fields["agent_type"] = payload.get("session_id"), record.get("agent") or "subagent"
    return fields


def _outcome(tool: str, result: Payload) -> Payload:
    metadata, output = fields_of(result.get("metadata")), result.get("output")
    if result.get("error"):
        return {"error": str(result["error"])}
    if tool != "Bash":
        return {"tool_response": {"type": "update"} if metadata.get("exists") else {}}
    printed, code = output if isinstance(output, str) and output != "(no output)" else "", metadata.get("exit")
    if code:
        return {"error": exit_error(code, printed)}
    # With no code, it was ended at its time limit or by the user, or goes on in the background.
    return {"tool_response": {"stdout": printed, "interrupted": code is None}}
