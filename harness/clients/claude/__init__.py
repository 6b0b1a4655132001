"""Claude Code."""

from __future__ import annotations

from harness.base import disk, quickjson
from harness.clients.model import Client
from harness.workspace import SANDBOXED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.event import Event
    from harness.clients.model import CarriedPlan
    from harness.clients.transcript_model import Transcripts
    from harness.workspace import Workspace

COUNTED_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
SETTINGS_FILES = ("settings.json", "settings.local.json")
KIT_FOLDERS = (
    "harness",
    "plugins/cache/harness",
    "plugins/marketplaces/harness",
    "plugins/data/harness-harness",
    "plugins/data/harness-inline",
)
OUR_SCRIPTS = (
    "harness.sh",
    "harness_target.py",
    "harness-check.sh",
    "guard-main.sh",
    "require-plan.sh",
    "role-hint.sh",
)
PLUGIN_LISTS = ("plugins/installed_plugins.json", "plugins/known_marketplaces.json")


class ClaudeCode(Client):
    name = "claude"
    title = "Claude Code"
    home_folder = ".claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    settings_file = "settings.json"
    instructions_file = "CLAUDE.md"
    home_settings = (".claude.json",)
    project_settings = (".mcp.json",)
    worktree_folder = ".claude/worktrees"
    worktree_lock = "claude session"
    variables = ("CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR")
    session_variable = "CLAUDE_CODE_SESSION_ID"
    exports_variable = "CLAUDE_ENV_FILE"
    forgives_failing_hook = True

    def transcripts(self) -> Transcripts:
        from harness.clients.claude.transcripts import ClaudeTranscripts

        return ClaudeTranscripts(self)

    def running_sessions(self, workspace: Workspace) -> set[str]:
        from harness.clients.claude.running import running_sessions

        return running_sessions(self.folder(workspace))

    def has_plugin(self, workspace: Workspace, root: str, name: str, skill: str) -> bool:
        from harness.clients.claude.settings_checks import enabled_in

        users, projects = self.folder(workspace), f"{root}/{self.home_folder}"
        files = [f"{users}/settings.json", f"{projects}/settings.json", f"{projects}/settings.local.json"]
        is_copied = any(disk.kind(f"{folder}/skills/{skill}", follow=True) for folder in (users, projects))
        return is_copied or enabled_in(files, name, workspace.home)

    def carried_plan(self, transcript: str, workspace: Workspace) -> CarriedPlan | None:
        path = workspace.real(disk.join("/", transcript))
        # A file that the agent may write is no proof of an approval.
        is_clients = disk.below(path, workspace.real(self.folder(workspace) + "/projects"))
        if not is_clients or self.is_own_notes(path, workspace) or disk.kind(path) != disk.FILE:
            return None
        from harness.clients.claude import carried_plan

        return carried_plan.read(path)

    def tokens_in(self, line: bytes) -> tuple[int, int] | None:
        if b'"usage"' not in line and b'"compact_boundary"' not in line:
            return None
        record = quickjson.loads(disk.decode(line).strip())
        if record.get("subtype") == "compact_boundary":
            return 0, 0
        if record["type"] != "assistant" or record.get("isSidechain"):
            return None
        tokens = sum([int(record["message"]["usage"].get(name) or 0) for name in COUNTED_TOKENS])
        return (tokens, 0) if tokens else None

    def event_output(self, event: Event, event_name: str) -> dict[str, object]:
        if event.grants_permission:
            return {"hookEventName": event_name, "decision": {"behavior": "allow"}}
        return super().event_output(event, event_name)

    def has_running_kit(self, workspace: Workspace) -> bool:
        return SANDBOXED not in workspace.env and super().has_running_kit(workspace)

    def owns_kit(self, kit: str) -> bool:
        """Whether the copy is installed, and has no other client's mark."""
        names = disk.entries(kit) if disk.name(kit) == "harness" else []
        return "pins" in names and not any(name.startswith("for-") for name in names)

    def holds_guard(self, path: str, workspace: Workspace, takes_all_below: bool) -> bool:
        folder = self.folder(workspace)
        for name in KIT_FOLDERS:
            place = f"{folder}/{name}"
            if disk.within(path, place) or (takes_all_below and disk.below(place, path) and disk.kind(place)):
                return True
        return False

    def is_kit_part(self, path: str, workspace: Workspace, takes_all_below: bool) -> bool:
        folder, _, rest = self._inside(path, workspace).partition("/")
        if folder == "hooks":
            return rest in OUR_SCRIPTS or (takes_all_below and not rest)
        return folder in ("skills", "agents") and rest.startswith("harness")

    def registers_hooks(self, path: str, workspace: Workspace) -> bool:
        folder, _, name = path.rpartition("/")
        if name not in SETTINGS_FILES:
            return False
        return (folder == self.folder(workspace) or folder.endswith("/.claude")) and not workspace.is_scratch(path)

    def lists_plugins(self, path: str, workspace: Workspace) -> bool:
        return self._inside(path, workspace) in PLUGIN_LISTS

    def is_settings(self, path: str, workspace: Workspace) -> bool:
        return self.registers_hooks(path, workspace) or disk.within(path, self.folder(workspace) + "/hooks")

    def is_own_notes(self, path: str, workspace: Workspace) -> bool:
        folder, *rest = self._inside(path, workspace).split("/")
        return folder in ("plans", "todos", "agent-memory") or (folder == "projects" and rest[1:2] == ["memory"])

    def _inside(self, path: str, workspace: Workspace) -> str:
        """`path` from the client's folder; empty if it lies elsewhere."""
        folder = self.folder(workspace)
        return disk.relative(path, folder) if disk.below(path, folder) else ""


CLIENT = ClaudeCode()
