"""The workflow's hook handlers. They run after every call, so they import only once they have work."""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.config import OWN_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event


def _given(event: Event, key: str) -> str:
    given = event.payload.get("tool_input")
    return str(given.get(key, "")) if isinstance(given, dict) else ""


def after_call(event: Event) -> None:
    workspace, tool, command = event.workspace, event.text("tool_name"), _given(event, "command")
    if tool == "ExitPlanMode" or "git" in command or "harness" in command:
        from harness.plans import approvals

        repository, response = workspace.repository(workspace.real(workspace.cwd)), event.payload.get("tool_response")
        if repository and tool != "ExitPlanMode":
            approvals.settle(repository)
        elif repository and not (isinstance(response, dict) and response.get("isAgent")):  # no user saw a subagent's
            approvals.record(repository)
    elif tool != "Read" and disk.name(path := _given(event, "file_path")) == OWN_FILE:
        _sync(event, disk.parent(workspace.real(disk.join(workspace.cwd, path))), "sync.auto_sync")


def sync_on_start(event: Event) -> None:
    _sync(event, event.workspace.session_root, "sync.sync_on_start")


def _sync(event: Event, root: str, switch: str) -> None:
    config = event.workspace.config(root)
    if not config.values.get(switch) or config.is_off("sync.enable") or not disk.kind(f"{root}/{OWN_FILE}"):
        return
    from harness.workflow.sync import sync

    repository = event.workspace.repository(root)
    protected = bool(repository and repository.checkout().is_protected)
    try:
        if names := ", ".join(sync(event.workspace, root, write=not protected)):
            done = f"out of date: {names}. Run `harness sync` on a branch" if protected else f"synced {names}"
            event.warnings.append(f"harness: {done}.")
    except (UserError, OSError) as error:
        event.warnings.append(f"harness: not synced. {error}")
