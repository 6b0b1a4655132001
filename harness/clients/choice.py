"""Which client a command is meant for. A hook knows from its payload instead."""

from __future__ import annotations

from harness.clients.registry import all_clients
from harness.workspace import Workspace
from harness.workspace.config_files import files_for


def chosen_client(workspace: Workspace) -> str:
    """A client's name, or auto if the user has not said. It caches nothing, since the kit may not be installed yet."""
    for client in all_clients():
        if workspace.env.get(client.choice_variable) == "1":
            return client.name
    if workspace.session_root in workspace.configs:
        return workspace.config().text("harness.backend")
    given = [file.values.get("harness.backend") for file in files_for(workspace, workspace.session_root)]
    return str(next(filter(None, reversed(given)), "auto"))
