"""Adopting a project and starting one. This module is the session-start check, and imports none of the rest."""

from __future__ import annotations

from harness import KIT
from harness.clients import Event
from harness.plans.branch import is_adopted


def at_session_start(event: Event) -> None:
    workspace = event.workspace
    root = workspace.work_tree(workspace.real(workspace.cwd))
    if not root or root == workspace.real(workspace.home) or event.source == "resume":
        return
    if workspace.config(root).flag("adopt.remind") and not is_adopted(root):
        script = workspace.quote(workspace.expand(KIT + "/adopt-project.sh", root))
        event.tell(
            f"harness: this project is not adopted. The user can run `bash {script} {workspace.quote(root)}` in a"
            " terminal, or silence this line with `remind = false` under `[adopt]` in harness.toml."
        )
