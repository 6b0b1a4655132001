"""What Codex needs said differently. It runs a call on "ask", and on a reply with a key that it does not know."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

ALLOW = "To stop being asked, "
CANNOT_ASK = "Codex cannot ask for approval here, so the call was stopped. Tell the user, and take no other route."
SANDBOX = (
    "Codex's sandbox keeps .git read-only. Run the git command in a call of its own with"
    ' sandbox_permissions "require_escalated"; if that is refused, ask the user to run it in their own terminal.'
)


def adapt(event: Event) -> None:
    """Turn an ask into a deny that says how to allow the call, and fit a remedy to the sandbox."""
    if event.decision == "ask":
        lines = ["BLOCKED" + line[3:] if line.startswith("ASK [") else line for line in event.reason.split("\n")]
        lines = ["To allow it, " + line[len(ALLOW) :] if line.startswith(ALLOW) else line for line in lines]
        by_hand = [] if ALLOW in event.reason else ["No grant lifts this: the user can run the command themselves."]
        event.decision, event.reason = "deny", "\n".join([*lines, *by_hand, CANNOT_ASK])
    elif "BLOCKED [guard-main]" in event.reason and SANDBOX not in event.reason:
        event.reason += "\n" + SANDBOX
