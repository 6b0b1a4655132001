"""The client's notifications and its own refusals, kept for the user to look up."""

from __future__ import annotations

from harness.base import quickjson, times
from harness.base.store import Store
from harness.hooks.lifecycle.state_paths import keeps_state
from harness.text import private_parts
from harness.text.private_parts import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event


@keeps_state
def notification(event: Event) -> None:
    if event.text("message"):
        _log(event, "notifications", type=event.text("notification_type"), message=event.text("message"))


@keeps_state
def permission_denied(event: Event) -> None:
    """Of the call, only what names it: never the text that it would have written or sent."""
    given = event.payload.get("tool_input")
    names = [given.get(key) for key in ("command", "file_path", "notebook_path", "url") if isinstance(given, dict)]
    subject = next((name for name in names if isinstance(name, str)), "")
    if event.text("tool_name"):
        subject = private_parts.without_contents(private_parts.without_tag(subject, "private")[:16_000])
        _log(event, "permission-denied", tool=event.text("tool_name"), subject=subject, reason=event.text("reason"))


def _log(event: Event, name: str, **fields: str) -> None:
    record = {"time": times.stamp(), "session": event.text("session_id"), "project": event.workspace.session_root}
    record.update({key: one_line(value, 1000) for key, value in fields.items()})
    Store(event.workspace.home).log(f"logs/{name}.jsonl", quickjson.dumps(record))
