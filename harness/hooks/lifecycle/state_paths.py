"""Where the lifecycle hooks keep things, as `[state]` has it."""

from __future__ import annotations

from collections.abc import Callable

from harness import UserError
from harness.base import quickjson
from harness.base.store import Store
from harness.clients import Event
from harness.workspace import Workspace
from harness.workspace.projects import data_folder

NAMES = {"state.session_file": "session.json", "state.work_file": "work.json"}


def keeps_state(handler: Callable[[Event], None]) -> Callable[[Event], None]:
    """Wrap a handler that writes: `state.persist` turns it off, and a failure to write is only a warning."""

    def guarded(event: Event) -> None:
        if event.workspace.config().is_off("state.persist") or event.is_self_test:
            return
        try:
            handler(event)
        except (OSError, UserError) as error:
            if any(event.workspace.config().values.get(key) for key in NAMES):  # the user's choice may be the cause
                event.warnings.append(f"harness: the session's state was not saved ({error}). Check [state].")

    return guarded


def path_of(workspace: Workspace, key: str, create: bool = False) -> str:
    moved = workspace.config().values.get(key)
    return str(moved or f"{data_folder(workspace, workspace.session_root, create)}/{NAMES[key]}")


def save(workspace: Workspace, key: str, record: dict[str, object]) -> None:
    """Write a state file. A setting that names some other file of the user's must not cost them that file."""
    store, path = Store(workspace.home), path_of(workspace, key, create=True)
    is_taken = workspace.config().values.get(key) and store.read(path).strip("{} \r\n")
    if is_taken and record.keys().isdisjoint(store.record(path)):
        raise UserError(f"{path} holds something else")
    store.write(path, quickjson.dumps(record).encode() + b"\n")
