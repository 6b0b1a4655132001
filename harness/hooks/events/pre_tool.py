"""Before a tool call: judge it, save what it would destroy, and note how things stand."""

from __future__ import annotations

from harness import undo
from harness.guard.verdict import judge
from harness.hooks.events import Hook, log_fault, run_safely
from harness.hooks.memory_writes import check_memory_writes
from harness.workflow import note_test_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.guard.verdict import Verdict

NO_VERDICT = "The guard failed while judging this call. `harness doctor` shows the fault."


def guard_call(event: Event) -> None:
    if not event.has_call:
        log_fault(event, "payload", ValueError("it has no tool_input"))
        return
    event.workspace.own_work = lambda: undo.own_work(event)
    verdict = _judge(event)
    if not event.is_awaited():  # the cold path has the call, and only its verdict reaches the agent
        return
    if not event.call_id:  # an earlier call like it may have been declined
        event.notes.withdraw(event.call_mark)
    run_safely(lambda event: _keep_records(event, verdict), event)
    if verdict.at_risk and event.decision != "deny":
        run_safely(lambda event: _save_for_undo(event, verdict), event)
    if event.decision != "deny" and not event.args:
        undo.begin_call(event, verdict)


def _judge(event: Event) -> Verdict:
    """Judge the call, and give the event its stops. A crash leaves it with an ask."""
    try:
        only = "".join(event.args[:1])
        verdict = judge(event.call, event.workspace, only)
        if verdict.findings and _finds_missing_plan(event, verdict):
            verdict = judge(event.call, event.workspace, only)
        event.faults += verdict.faults
        event.stops = verdict.stops()
        if not only:
            check_memory_writes(event, verdict)
    except Exception:
        from harness.clients.stops import Stop

        event.stops = [Stop("ask", "unjudged", "unjudged", NO_VERDICT)]
        raise
    return verdict


def _finds_missing_plan(event: Event, verdict: Verdict) -> bool:
    """Whether the call lacked a plan, and the session turns out to have opened with an approved one."""
    if all(finding.rule.id != "require-plan" for finding in verdict.findings):
        return False
    from harness.hooks.carried_plan import take_over

    try:
        return take_over(event)
    except Exception as error:  # the first verdict stands
        event.faults.append(("reading the session's plan", error))
        return False


def _keep_records(event: Event, verdict: Verdict) -> None:
    """Note what an approval would cover, log the stops, and tell of faults in the config."""
    workspace = event.workspace
    if event.decision == "ask" and verdict.on_approval:
        from harness.guard.overrides.approvals import APPROVED

        event.notes.note_once_run(event.call_mark, APPROVED, *verdict.on_approval)
    if verdict.findings or verdict.noted or workspace.config().values.get("logging.level") == "debug":
        from harness.guard.overrides import stoplog

        stoplog.record(event, verdict)
    if any(config.problems or config.ignored for config in workspace.configs.values()):
        from harness.hooks.config_notices import tell

        tell(event)


def _save_for_undo(event: Event, verdict: Verdict) -> None:
    unsaved = undo.before_call(event, verdict)
    if not unsaved:
        return
    from harness.guard.messages import no_undo_stop

    if event.stops:
        event.stops[-1].note = unsaved.message
    elif unsaved.is_worth_asking and (stop := no_undo_stop(unsaved.message, event.workspace)):
        event.stops = [stop]
    else:
        event.warnings.append(f"harness: {unsaved.message}")


HOOK = Hook(guard_call, note_test_start, event="PreToolUse", switch="hooks.pre_tool_use")
