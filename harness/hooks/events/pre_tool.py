"""Before a tool call: judge it, save what it would destroy, and note what to look at afterwards."""

from __future__ import annotations

from harness import undo
from harness.guard import after_call
from harness.guard.verdict import judge
from harness.hooks.events import Hook, log_fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

NO_VERDICT = "The guard failed while judging this call. `harness doctor` shows the fault."


def guard_call(event: Event) -> None:
    if not event.has_call:
        log_fault(event, "payload", ValueError("it has no tool_input"))
        return
    workspace = event.workspace
    try:
        verdict = judge(event.call, workspace, "".join(event.args[:1]))
        event.faults += verdict.faults
        event.decision, event.reason = verdict.decision, verdict.message if verdict.findings else ""
    except Exception:
        from harness.clients.stops import Stop

        event.stops = [Stop("ask", "unjudged", "unjudged", NO_VERDICT)]
        raise
    event.verdict = verdict
    if event.decision == "ask" and verdict.on_approval and event.call_id:
        event.notes.hold(event.call_id, verdict.on_approval)
    if verdict.findings or verdict.noted or workspace.config().values.get("logging.level") == "debug":
        from harness.guard.overrides import stoplog

        stoplog.record(event, verdict)
    if any(config.problems or config.ignored for config in workspace.configs.values()):
        from harness.hooks.config_notices import tell

        tell(event)


HOOK = Hook(guard_call, undo.before_call, after_call.start_watch, event="PreToolUse", switch="hooks.pre_tool_use")
