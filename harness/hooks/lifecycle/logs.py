"""The client's notifications and its own refusals, kept for the user to look up."""

from __future__ import annotations

from harness.base import quickjson, times
from harness.base.store import Store
from harness.clients import Event
from harness.hooks.lifecycle.state_paths import keeps_state
from harness.text.command_text import without_contents
from harness.text.private_parts import excerpt, without_tag


@keeps_state
def notification(event: Event) -> None:
    if event.notification:
        _log(event, "notifications", type=event.notification_type, message=event.notification)


@keeps_state
def permission_denied(event: Event) -> None:
    if event.call.tool:
        subject = without_contents(without_tag(event.call_subject, "private")[:16_000])
        _log(event, "permission-denied", tool=event.call.tool, subject=subject, reason=event.cause)


def _log(event: Event, name: str, **fields: str) -> None:
    record = {"time": times.stamp(), "session": event.caller.session, "project": event.workspace.session_root}
    record.update({key: excerpt(value, 1000) for key, value in fields.items()})
    Store(event.workspace.home).log(f"logs/{name}.jsonl", quickjson.dumps(record))
