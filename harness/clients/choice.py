"""Which client a command is meant for. A hook knows from its payload instead."""

from __future__ import annotations

from harness.workspace import Workspace


def chosen_client(workspace: Workspace) -> str:
    """claude, codex, or auto if the user has not said. It caches nothing, since the kit may not be installed yet."""
    if workspace.env.get("CODEX_CLI") == "1":
        return "codex"
    if workspace.session_root in workspace.configs:
        return workspace.config().text("harness.backend")
    from harness.config.layers import files_for

    given = [file.values.get("harness.backend") for file in files_for(workspace, workspace.session_root)]
    return str(next(filter(None, reversed(given)), "auto"))
