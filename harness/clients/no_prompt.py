"""An ask, for a client that would run the call without asking."""

ALLOW = "To stop being asked, "


def as_deny(reason: str, client: str) -> str:
    """The message of an ask as that of a deny, which says how to allow the call."""
    lines = ["BLOCKED" + line[3:] if line.startswith("ASK [") else line for line in reason.split("\n")]
    lines = ["To allow it, " + line[len(ALLOW) :] if line.startswith(ALLOW) else line for line in lines]
    if ALLOW not in reason:
        lines.append("No grant lifts this: the user can run the command themselves.")
    stopped = "cannot ask for approval here, so the call was stopped. Tell the user, and take no other route."
    return "\n".join([*lines, f"{client.title()} {stopped}"])
