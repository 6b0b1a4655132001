"""Which client a command is meant for. A hook knows from its payload instead."""

from __future__ import annotations

from harness.clients.registry import all_clients
from harness.workspace import Workspace


def chosen_client(workspace: Workspace) -> str:
    """A client's name, or auto if the user has not said."""
    for client in all_clients():
        if workspace.env.get(client.choice_variable) == "1":
            return client.name
    return workspace.config().text("harness.backend")
