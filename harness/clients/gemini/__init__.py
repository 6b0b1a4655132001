"""Gemini CLI."""

from __future__ import annotations

from harness.base import disk, quickjson
from harness.clients.gemini.payloads import in_common_spelling
from harness.clients.model import Client, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.event import Event
    from harness.clients.model import Payload
    from harness.clients.transcript_model import Transcripts
    from harness.workspace import Workspace

# Its own names for the events that we use.
EVENTS = {
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "UserPromptSubmit": "BeforeAgent",
    "Stop": "AfterAgent",
    "SessionStart": "SessionStart",
    "SessionEnd": "SessionEnd",
    "PreCompact": "PreCompress",
    "Notification": "Notification",
}
HOME_VARIABLE = "GEMINI_CLI_HOME"  # moves the folder in which .gemini lies
# It compacts at half of its models' window, so that is all the room that a conversation has.
ROOM = 1 << 19
QUOTED_TAG = "&lt;harness-memory"


class Gemini(Client):
    name = "gemini"
    title = "Gemini CLI"
    choice_variable = "GEMINI_CLI"
    home_folder = ".gemini"
    settings_file = "settings.json"
    instructions_file = "GEMINI.md"
    home_settings = (
        *(".gemini/settings.json", ".gemini/trustedFolders.json", ".gemini/.env"),
        *(".gemini/policies", ".gemini/extensions"),
    )
    project_settings = (".gemini/settings.json", ".gemini/.env")
    can_ask = False  # an ask hangs a headless run, and nothing tells a hook which kind of run it is in
    is_silent_after_compaction = True
    ends_calls_alike = True
    search_shows_lines = True

    def recognises(self, payload: Payload) -> bool:
        return "transcript_path" in payload and payload.get("hook_event_name") in EVENTS.values()

    def translate(self, payload: Payload) -> Payload:
        return in_common_spelling(payload)

    def finds_compaction(self, event: Event) -> bool:
        from harness.clients.gemini.compaction import has_compacted

        return has_compacted(event)

    def transcripts(self) -> Transcripts:
        from harness.clients.gemini.transcripts import GeminiTranscripts

        return GeminiTranscripts(self)

    def tokens_in(self, line: bytes) -> tuple[int, int] | None:
        if b'"tokens"' not in line:
            return None
        record = quickjson.loads(disk.decode(line).strip())
        return (int(record["tokens"]["input"]), ROOM) if record["type"] == "gemini" else None

    def refusal(self, message: str) -> Reply:
        """A deny as JSON. Exit 2 would block too, but the user would be told that the hook failed."""
        return Reply(out=quickjson.dumps({"decision": "deny", "reason": message}) + "\n")

    def event_output(self, event: Event, event_name: str) -> dict[str, object]:
        """The context. The client turns each `<` into `&lt;`, which would make a quoted memory tag look like ours."""
        context = str(super().event_output(event, event_name).get("additionalContext", ""))
        return {"additionalContext": context.replace(QUOTED_TAG, "&amp;" + QUOTED_TAG[1:])} if context else {}

    def named_folder(self, env: dict[str, str], home: str) -> str:
        return super().named_folder(env, env.get(HOME_VARIABLE) or home)

    def registers_hooks(self, path: str, workspace: Workspace) -> bool:
        folder, _, name = path.rpartition("/")
        if name != self.settings_file:
            return False
        return self.has_kit(folder) or (folder.endswith("/.gemini") and not workspace.is_scratch(path))

    def plain_json(self, text: str) -> str:
        from harness.formats.json_edits import without_comments

        return without_comments(text)

    def turns_hooks_off(self, text: str) -> bool:
        from harness.clients.gemini.switches import switch_in
        from harness.formats.json_edits import object_in

        return bool(switch_in(object_in(text, "the file")))  # with a file that is not valid, the client does not start

    def is_settings(self, path: str, workspace: Workspace) -> bool:
        is_beside_kit = path.endswith(("/trustedFolders.json", "/.env")) and self.has_kit(disk.parent(path))
        return is_beside_kit or self.registers_hooks(path, workspace)

    def is_own_notes(self, path: str, workspace: Workspace) -> bool:
        """Whether it is in a project's temporary folder, where plans and memories go, and is no transcript."""
        temporary = self.folder(workspace) + "/tmp"
        return disk.below(path, temporary) and disk.relative(path, temporary).split("/")[1:2] not in ([], ["chats"])


CLIENT = Gemini()
