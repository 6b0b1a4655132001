"""The client's side of a hook: the payload it sends, and the reply it understands."""

from __future__ import annotations

from harness import disk, quickjson
from harness.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.guard import Verdict
    from harness.marks import Marks

# What the agent is told, most important first.
HAND_OVER, ROLE, NOTICE, MEMORY, PLAN = range(5)
CONTEXT_LIMIT = 9900  # past 10,000 characters from one hook, the client shows only a preview


class Event:
    """One hook call. Handlers read the payload and add to the answer."""

    def __init__(self, payload: dict[str, Any], env: dict[str, str], args: list[str]) -> None:
        self.payload = payload
        self.args = args
        self.hook = ""  # our name for the event
        cwd = self.text("cwd")
        self.workspace = Workspace(cwd if cwd.startswith("/") and "\0" not in cwd else env.get("PWD", "/"), env)
        self.workspace.agent = self.text("agent_type")
        self.workspace.client = "codex" if self._is_from_codex() else "claude"
        if self.workspace.client == "codex" and not env.get("CLAUDE_PROJECT_DIR"):
            # Its `cwd` follows a call's workdir, but it runs hooks where the session started.
            self.workspace.env = {**env, "CLAUDE_PROJECT_DIR": env.get("PWD", "")}
        self.workspace.session = self.text("session_id")
        self.verdict: Verdict | None = None  # for the handlers that come after the guard
        self.decision = "pass"
        self.reason = ""
        self.answer: dict[str, object] = {}  # further fields of the JSON reply
        self.told: list[tuple[int, str]] = []  # for the agent
        self.warnings: list[str] = []  # for the user
        self.faults: list[tuple[str, Exception]] = []

    def _is_from_codex(self) -> bool:
        """Its session events have no turn, and an ephemeral session has no transcript."""
        is_ephemeral = "model" in self.payload and self.payload.get("transcript_path", "") is None
        return "turn_id" in self.payload or is_ephemeral or disk.name(self.text("transcript_path"))[:8] == "rollout-"

    def fit_to_client(self) -> None:
        if self.workspace.client == "codex" and self.decision != "pass":
            from harness.clients.codex import adapt

            adapt(self)

    def text(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    def tell(self, text: str, priority: int = NOTICE) -> None:
        """Give the agent context. All that one hook call tells shares CONTEXT_LIMIT."""
        if text:
            self.told.append((priority, text))

    @property
    def marks(self) -> Marks:
        from harness.marks import Marks

        return Marks(self.workspace.home, self.text("session_id"))


class Reply:
    """What the hook's process gives back."""

    def __init__(self, code: int = 0, out: str = "", err: str = "") -> None:
        self.code = code
        self.out = out
        self.err = err


def reply_to(event: Event, name: str, warnings: list[str]) -> Reply:
    """A pass is silence: `allow` would skip the user's own permission rules."""
    event.fit_to_client()
    if event.decision == "deny":
        return Reply(2, err="\n".join([event.reason, *warnings]) + "\n")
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
