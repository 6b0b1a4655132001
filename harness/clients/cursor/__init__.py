"""Cursor, from its documented payloads. It runs its own hooks, and also those that are registered for Claude Code."""

from __future__ import annotations

from harness.base import disk, quickjson
from harness.base.session_notes import NoteKind
from harness.clients.event import NOTICE, is_folder_name
from harness.clients.model import Client, Reply, exit_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.event import Event
    from harness.clients.model import Payload
    from harness.workspace import Workspace

TAKE_CONTEXT = ("SessionStart", "PostToolUse", "PostToolUseFailure")
KEEP_CONTEXT = ("UserPromptSubmit", "PreToolUse")  # what these have to say waits for one of those
UNTOLD = NoteKind("untold")  # a text as JSON, or TOLD, before which all have been passed on
TOLD = "told"


class Cursor(Client):
    name = "cursor"
    title = "Cursor"
    home_folder = ".cursor"
    settings_file = "hooks.json"
    home_settings = (".cursor/hooks.json", ".cursor/mcp.json", ".cursor/cli-config.json")
    project_settings = (".cursor/hooks.json", ".cursor/mcp.json", ".cursor/cli.json")
    can_ask = False
    is_silent_after_compaction = True
    ends_calls_alike = True
    search_shows_lines = True

    def translate(self, payload: Payload) -> Payload:
        cwd, tool = payload.get("cwd"), payload.get("tool_name")
        common = {
            **payload,
            "session_id": payload.get("conversation_id") or payload.get("session_id"),
            "cwd": cwd if isinstance(cwd, str) and is_folder_name(cwd) else self.project_folder(payload, {}),
            "prompt_id": payload.get("generation_id"),
            "agent_id": payload.get("subagent_id"),
            "agent_type": payload.get("subagent_type"),
        }
        if payload.get("parent_conversation_id") != common["session_id"]:
            common["parent_session_id"] = payload.get("parent_conversation_id")
        if tool == "Shell":
            common["tool_name"] = "Bash"
        elif isinstance(tool, str) and tool.startswith("MCP:"):
            common["tool_name"] = "mcp__server__" + tool[len("MCP:") :]  # it does not say which server
        if "tool_output" in payload or "error_message" in payload:
            common.update(_outcome(payload))
        return common

    def hook_for(self, hook: str, payload: Payload, env: dict[str, str]) -> str:
        if payload.get("failure_type") == "permission_denied":  # the call never ran
            return ""
        if self.has_kit(f"{env.get('HOME')}/{self.home_folder}"):
            from harness.clients.cursor.claims import is_first

            if not is_first(hook, payload, env["HOME"]):
                return ""
        return super().hook_for(hook, payload, env)

    def project_folder(self, payload: Payload, env: dict[str, str]) -> str:
        roots = payload.get("workspace_roots")
        return roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""

    def reply(self, event: Event, event_name: str) -> Reply:
        """It shows the user nothing but a refusal, so the agent is asked to pass a warning on."""
        if event.decision == "deny":
            return super().reply(event, event_name)
        told = [*event.told, *[(NOTICE, f"Tell the user: {warning}") for warning in event.warnings]]
        if event_name in TAKE_CONTEXT:
            told += [(NOTICE, text) for text in _take_untold(event)]
            if told:
                return Reply(out=quickjson.dumps({"additional_context": self.context(told)}) + "\n")
        elif told and event_name in KEEP_CONTEXT:
            from harness.workspace.redactor import redactor_for

            redactor = redactor_for(event.workspace)
            event.notes.note(UNTOLD, *[quickjson.dumps(redactor.text(text, self.context_limit)) for _, text in told])
        return Reply()

    def refusal(self, message: str) -> Reply:
        """Both messages, since its CLI gives the model only the user's. The nested form is for Claude Code's hooks."""
        nested = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": message}
        answer = {"permission": "deny", "user_message": message, "agent_message": message, "hookSpecificOutput": nested}
        return Reply(out=quickjson.dumps(answer) + "\n")

    def registers_hooks(self, path: str, workspace: Workspace) -> bool:
        return path.endswith("/.cursor/hooks.json") or self.is_settings(path, workspace)

    def voids_hooks(self, settings: Payload) -> bool:
        from harness.clients.cursor.hooks_file import flaw_in

        return bool(flaw_in(settings))

    def is_settings(self, path: str, workspace: Workspace) -> bool:
        return path.endswith("/hooks.json") and self.has_kit(disk.parent(path))


def _outcome(payload: Payload) -> Payload:
    """How a call went. A command's result is JSON in a string; earlier versions gave the bare output."""
    from harness.clients.tools import fields_of

    known = {"duration_ms": payload.get("duration")}
    if "tool_output" not in payload:
        return {**known, "error": payload["error_message"]}
    result = fields_of(payload["tool_output"])
    code = result.get("exitCode")
    if payload.get("tool_name") != "Shell" or not isinstance(code, int):
        return known
    output = "\n".join([result[key] for key in ("stdout", "output", "stderr") if isinstance(result.get(key), str)])
    return {**known, "error": exit_error(code, output)} if code else {**known, "tool_response": {"stdout": output}}


def _take_untold(event: Event) -> list[str]:
    waiting = event.notes.of(UNTOLD)
    while TOLD in waiting:
        del waiting[: waiting.index(TOLD) + 1]
    if waiting and event.is_awaited():
        event.notes.note(UNTOLD, TOLD)
    return [str(quickjson.loads(text)) for text in dict.fromkeys(waiting)]


CLIENT = Cursor()
