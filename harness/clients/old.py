"""OLD: goes once the guard gives stops."""

from harness.clients.event import Event

ALLOW = "To stop being asked, "


def fit(event: Event) -> None:
    from harness.clients.codex import SANDBOX

    client, reason = event.caller.client, event.reason
    if event._decision == "ask" and not client.can_ask:
        lines = ["BLOCKED" + line[3:] if line.startswith("ASK [") else line for line in reason.split("\n")]
        lines = ["To allow it, " + line[len(ALLOW) :] if line.startswith(ALLOW) else line for line in lines]
        if ALLOW not in reason:
            lines.append("No grant lifts this: the user can run the command themselves.")
        stopped = "cannot ask for approval here, so the call was stopped. Tell the user, and take no other route."
        event.decision, event.reason = "deny", "\n".join([*lines, f"{client.title} {stopped}"])
    if client.name == "codex" and "BLOCKED [guard-main]" in event.reason and SANDBOX not in reason:
        event.reason += "\n" + SANDBOX
