"""The client's side of a hook: the payload it sends, and the reply it understands."""

from __future__ import annotations

from harness.base import disk, quickjson
from harness.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.base.session_notes import SessionNotes
    from harness.clients.toolcall import ToolCall
    from harness.guard.verdict import Verdict

# What the agent is told, most important first.
HAND_OVER, ROLE, NOTICE, MEMORY, PLAN = range(5)
CONTEXT_LIMIT = 9900  # past 10,000 characters from one hook, the client shows only a preview


class Event:
    """One hook call. Handlers read the payload and add to the answer."""

    def __init__(self, payload: dict[str, Any], env: dict[str, str], args: list[str]) -> None:
        self.payload = payload
        self.args = args
        self.hook = ""  # our name for the event
        self._call: ToolCall | None = None
        client = self._client()
        root = self._first_root() if client == "cursor" else ""
        cwd = next((path for path in (self.text("cwd"), root) if path[:1] == "/" and "\0" not in path), "")
        self.workspace = Workspace(cwd or env.get("PWD", "/"), env)
        self.workspace.agent = self.text("agent_type")
        self.workspace.client = client
        # Codex's `cwd` follows a call's workdir, but it runs hooks where the session started.
        project = env.get("PWD", "") if client == "codex" else root
        if project and not env.get("CLAUDE_PROJECT_DIR"):
            self.workspace.env = {**env, "CLAUDE_PROJECT_DIR": project}
        self.workspace.session = self.text("session_id") or self.text("conversation_id")
        self.verdict: Verdict | None = None  # for the handlers that come after the guard
        self.decision = "pass"
        self.reason = ""
        self.answer: dict[str, object] = {}  # further fields of the JSON reply
        self.told: list[tuple[int, str]] = []  # for the agent
        self.warnings: list[str] = []  # for the user
        self.faults: list[tuple[str, Exception]] = []

    @property
    def call(self) -> ToolCall:
        """The tool call that the event is about."""
        if self._call is None:
            from harness.clients.tools import parse_call

            self._call = parse_call(self.text("tool_name"), self.payload.get("tool_input"), self.workspace.client)
        return self._call

    def _client(self) -> str:
        """Which client sent the payload. Cursor and Copilot run hooks that were registered for Claude Code."""
        if "cursor_version" in self.payload or "conversation_id" in self.payload or "workspace_roots" in self.payload:
            return "cursor"
        if self._is_from_codex():
            return "codex"
        return "copilot" if "timestamp" in self.payload and "transcript_path" not in self.payload else "claude"

    def _first_root(self) -> str:
        roots = self.payload.get("workspace_roots")
        return roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""

    def _is_from_codex(self) -> bool:
        """Its session events have no turn, and an ephemeral session has no transcript."""
        is_ephemeral = "model" in self.payload and self.payload.get("transcript_path", "") is None
        return "turn_id" in self.payload or is_ephemeral or disk.name(self.text("transcript_path"))[:8] == "rollout-"

    def fit_to_client(self) -> None:
        client = self.workspace.client
        if self.decision == "ask" and client in ("codex", "cursor"):  # they would run the call
            from harness.clients.no_prompt import as_deny

            self.decision, self.reason = "deny", as_deny(self.reason, client)
        elif self.decision == "deny" and client == "codex":
            from harness.clients.codex import fit_to_sandbox

            self.reason = fit_to_sandbox(self.reason)

    def text(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    def tell(self, text: str, priority: int = NOTICE) -> None:
        """Give the agent context. All that one hook call tells shares CONTEXT_LIMIT."""
        if text:
            self.told.append((priority, text))

    @property
    def marks(self) -> SessionNotes:
        from harness.base.session_notes import SessionNotes

        return SessionNotes(self.workspace.home, self.workspace.session)


class Reply:
    """What the hook's process gives back."""

    def __init__(self, code: int = 0, out: str = "", err: str = "") -> None:
        self.code = code
        self.out = out
        self.err = err


def _refusal(client: str, reason: str) -> Reply:
    if client != "copilot":  # which drops stderr
        return Reply(2, err=reason + "\n")
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    answer = {**decision, "hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
    return Reply(out=quickjson.dumps(answer) + "\n")


def reply_to(event: Event, name: str, warnings: list[str]) -> Reply:
    """A pass is silence: `allow` would skip the user's own permission rules."""
    event.fit_to_client()
    if event.decision == "deny":
        return _refusal(event.workspace.client, "\n".join([event.reason, *warnings]))
    answer: dict[str, object] = {"systemMessage": "\n".join(warnings)} if warnings else {}
    if event.workspace.client != "codex":  # which voids a reply for one key that it does not know
        answer.update(event.answer)
    if event.told:
        from harness.clients.budget import fit

        context = fit([text for _, text in sorted(event.told, key=lambda told: told[0])], CONTEXT_LIMIT)
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
    if event.decision == "ask":
        answer["hookSpecificOutput"] = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "ask",
            "permissionDecisionReason": event.reason,
        }
    return Reply(out=quickjson.dumps(answer) + "\n" if answer else "")
