"""OpenCode, versions 1 and 2. It has no command hooks, so `plugin.js` makes the payloads and applies the replies."""

from __future__ import annotations

from harness.base import disk
from harness.clients.model import Client
from harness.clients.opencode import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.event import Event
    from harness.clients.model import Payload
    from harness.clients.transcript_model import Transcripts
    from harness.workspace import Workspace

PLUGIN = "plugins/harness.js"  # in its folder
PLUGIN_ID = "claude-harness"
WITHOUT_CLAUDE = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")
CONFIG_FILES = ("opencode.json", "opencode.jsonc")
# In its own folder, and in a project's `.opencode`: code that it runs unasked, and what it installs for that code.
SETTINGS = (*CONFIG_FILES, "config.json", "package.json", "plugin", "plugins", "tool", "tools")
SUBAGENT_HOOKS = {"session-start": "subagent-start", "stop": "subagent-stop"}
UNJUDGED_TOOLS = ("Agent", "Skill", "Glob", "WebFetch", "WebSearch", "AskUserQuestion", "exec")


class OpenCode(Client):
    name = "opencode"
    title = "OpenCode"
    home_folder = ".config/opencode"
    folder_variable = "OPENCODE_CONFIG_DIR"
    settings_file = PLUGIN  # and no instructions file: in version 1, an AGENTS.md would hide ~/.claude/CLAUDE.md
    project_settings = CONFIG_FILES
    session_variable = "OPENCODE_SESSION_ID"
    can_ask = False  # version 1 has no ask, and in version 2 `--auto` approves one
    context_limit = 30_000
    keeps_start_context = False
    forgives_failing_hook = True
    ends_calls_alike = True
    search_shows_lines = True

    def recognises(self, payload: Payload) -> bool:
        return "opencode_version" in payload

    def translate(self, payload: Payload) -> Payload:
        return payloads.translate(payload) if self.recognises(payload) else payload

    def hook_for(self, hook: str, payload: Payload, env: dict[str, str]) -> str:
        """The plugin has no matchers, and tells neither a failure from a success nor a subagent from a session."""
        tool = payload.get("tool_name")
        if tool in UNJUDGED_TOOLS or (hook == "post-tool" and tool in ("Read", "Grep")):
            return ""
        hook = super().hook_for(hook, payload, env)
        return SUBAGENT_HOOKS.get(hook, hook) if payload.get("parent_session_id") else hook

    def project_folder(self, payload: Payload, env: dict[str, str]) -> str:
        return str(payload.get("cwd") or "")

    def transcripts(self) -> Transcripts:
        from harness.clients.opencode.transcripts import OpenCodeTranscripts

        return OpenCodeTranscripts()

    def has_read_process_rules(self, event: Event) -> bool:
        """Version 1 reads Claude Code's instructions, unless it has its own."""
        workspace = event.workspace
        if event.requested("version") != "1" or disk.kind(self.folder(workspace) + "/AGENTS.md"):
            return False
        if any(workspace.env.get(name) for name in WITHOUT_CLAUDE):
            return False
        return "<!-- claude-harness:begin" in disk.read_text(workspace.home + "/.claude/CLAUDE.md")

    def named_folder(self, env: dict[str, str], home: str) -> str:
        return env.get(self.folder_variable) or (env.get("XDG_CONFIG_HOME") or home + "/.config") + "/opencode"

    def holds_guard(self, path: str, workspace: Workspace, takes_all_below: bool) -> bool:
        """Also the plugin, and the folders that it is in."""
        if path.endswith("/" + PLUGIN) and self.has_kit(disk.parent(disk.parent(path))):
            return True
        if super().holds_guard(path, workspace, takes_all_below):
            return True
        plugin = f"{self.folder(workspace)}/{PLUGIN}"
        return takes_all_below and disk.below(plugin, path) and bool(disk.kind(plugin))

    def registers_hooks(self, path: str, workspace: Workspace) -> bool:
        return disk.name(path) in CONFIG_FILES and not workspace.is_scratch(path)

    def turns_hooks_off(self, text: str) -> bool:
        """In version 2's list of plugins, `-ID` turns one off, and `-PREFIX*` all that start so."""
        switches = [word[1:] for word in text.split('"') if word[:1] == "-"] if '"plugin' in text else []
        return any(name == PLUGIN_ID or (name[-1:] == "*" and PLUGIN_ID.startswith(name[:-1])) for name in switches)

    def is_settings(self, path: str, workspace: Workspace) -> bool:
        """Its config, and other plugins: one that runs after ours can change a call that the guard has passed."""
        folder = self.folder(workspace)
        inside = disk.relative(path, folder) if disk.below(path, folder) else path.rpartition("/.opencode/")[2]
        return inside.partition("/")[0] in SETTINGS and not workspace.is_scratch(path)


CLIENT = OpenCode()
