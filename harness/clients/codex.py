"""What Codex needs said differently."""

SANDBOX = (
    "Codex's sandbox keeps .git read-only. Run the git command in a call of its own with"
    ' sandbox_permissions "require_escalated"; if that is refused, ask the user to run it in their own terminal.'
)


def fit_to_sandbox(reason: str) -> str:
    """The message of a deny, with what its remedy needs in the sandbox."""
    return f"{reason}\n{SANDBOX}" if "BLOCKED [guard-main]" in reason and SANDBOX not in reason else reason
