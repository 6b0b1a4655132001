"""GitHub Copilot CLI, which runs the hooks of a Claude Code plugin or project."""

from __future__ import annotations

from harness.base import quickjson
from harness.clients.model import Client, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.model import Payload


class Copilot(Client):
    name = "copilot"
    title = "Copilot"

    def recognises(self, payload: Payload) -> bool:
        return "transcript_path" not in payload

    def refusal(self, message: str) -> Reply:
        """A deny as JSON, since Copilot drops what a hook writes to stderr."""
        decision = {"permissionDecision": "deny", "permissionDecisionReason": message}
        answer = {**decision, "hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
        return Reply(out=quickjson.dumps(answer) + "\n")


CLIENT = Copilot()
