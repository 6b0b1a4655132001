"""Project memory. This module has the hooks' way in, and imports each job only when there is some of it to do."""

from __future__ import annotations

import time

from harness import UserError
from harness.workspace.projects import data_folder, repo_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.memory.record import Recorder, StreamEvent

STREAMS = ("user-prompts", "tool-uses", "tool-failures", "file-changes", "session-events")


def place_of(event: Event) -> tuple[str, str]:
    """The work tree that the session is in now, and its data folder. Both are empty if memory is off."""
    root = _root_of(event)
    return root, root and data_folder(event.workspace, root)


def _root_of(event: Event) -> str:
    workspace = event.workspace
    root, tree = workspace.session_root, workspace.work_tree(workspace.real(workspace.cwd))
    if tree and tree != root and repo_id(workspace, tree) == repo_id(workspace, root):
        root = tree
    return "" if workspace.config(root).is_off("memory.enable") or event.is_self_test else root


def note(event: Event) -> None:
    """Record what the hook tells, answer a failure that was solved before, and listen for the user's rules."""
    root = _root_of(event)
    if not root:
        return
    if event.hook != "post-tool" or event.caller.client.reports_exit_codes:
        _record(event, root)
    if not event.caller.agent_id:  # a subagent does not hear the user
        _listen(event)


def _record(event: Event, root: str) -> None:
    from harness.memory.record import hides_failure

    if event.hook == "post-tool-failure":
        if not event.outcome.was_interrupted:
            _record_failure(event, root, event.outcome.error)
    elif event.hook == "post-tool" and event.call.command and hides_failure(event.call, event.outcome.output):
        _record_failure(event, root, event.outcome.output)
    else:
        event.soon(lambda: _write(event, root, _recorder(event, root).hook(event)))


def _record_failure(event: Event, root: str, output: str) -> None:
    from harness.memory.known_fix import offer_fix

    failures = _recorder(event, root).failure(event.call_id, event.call, output)
    _write(event, root, failures)
    for failure in failures:
        offer_fix(event, data_folder(event.workspace, root), failure.fields)


def _recorder(event: Event, root: str) -> Recorder:
    from harness.memory.record import Recorder

    workspace, session = event.workspace, event.caller.session
    return Recorder(workspace, root, session, _branch(event, root), workspace.real(workspace.cwd), time.time())


def _listen(event: Event) -> None:
    """Cue the model if the user may have stated a rule, and tell the user of one that it has added."""
    from harness.memory import cue

    if event.hook == "user-prompt":
        cue.at_prompt(event)
    elif event.has_call:
        cue.after_call(event)
        if " memory add " in event.call_subject:
            from harness.memory.adding import confirm

            confirm(event)


def note_turn(event: Event) -> None:
    """Record the calls of a client whose hooks do not tell how they went."""
    root = "" if event.caller.client.reports_exit_codes else _root_of(event)
    if root:
        from harness.memory.transcript_events import of_new_calls

        _write(event, root, of_new_calls(event, root, _branch(event, root)))


def _branch(event: Event, root: str) -> str:
    repository = event.workspace.repository(root)
    return repository.checkout().branch if repository else ""


def _write(event: Event, root: str, events: list[StreamEvent]) -> None:
    from harness.memory.record import write

    try:
        if events:
            write(event.workspace, data_folder(event.workspace, root, create=True), events)
    except (OSError, UserError):  # a full disk or a read-only home is nothing that the agent could put right
        pass
