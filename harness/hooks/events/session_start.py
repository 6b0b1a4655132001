"""When a session starts, is resumed, or goes on after a compaction."""

from harness import KIT, memory, undo
from harness.base import bundle
from harness.clients import Event, fired
from harness.hooks import helper, lifecycle, working_python
from harness.hooks.events import Hook
from harness.hooks.lifecycle import state
from harness.memory import inject, recall, refresh
from harness.sessions import hooks as sessions
from harness.setup import adopt
from harness.setup.plugin import process_rules
from harness.workflow import hooks as workflow
from harness.workflow import presence, roles
from harness.workspace import projects


def renew_records(event: Event) -> None:
    projects.renew_records(event.workspace)


def start_helper(event: Event) -> None:
    helper.start(event.workspace)


def put_cli_on_path(event: Event) -> None:
    """Let the agent's commands find `harness`."""
    workspace = event.workspace
    event.export(f'PATH={workspace.quote(workspace.expand(KIT + "/bin", workspace.cwd))}:"$PATH"')


# Those of the hook's handlers that tell what a compaction has taken away.
AFTER_COMPACTION = (
    process_rules.tell_process,
    inject.at_session_start,
    state.tell_plan,
    sessions.at_session_start,
    roles.restore,
)
HOOK = Hook(
    fired.note,
    bundle.renew,
    working_python.note,
    renew_records,
    start_helper,
    put_cli_on_path,
    process_rules.tell_process,
    undo.tidy,
    undo.prepare_ahead,
    memory.note,
    refresh.at_session_start,
    inject.at_session_start,
    lifecycle.tell_ci,
    state.tell_plan,
    state.monitor,
    adopt.at_session_start,
    workflow.sync_on_start,
    sessions.name_session,
    presence.arrive,
    sessions.at_session_start,
    roles.restore,
    roles.hint,
    recall.update_later,
    event="SessionStart",
)
