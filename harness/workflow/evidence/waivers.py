"""The user's word that a tree may be approved without passing tests. It is kept where no sandboxed command writes."""

from __future__ import annotations

import json

from harness.base.store import Store
from harness.workflow.evidence.tree import tree_of
from harness.workspace.projects import protected_folder
from harness.workspace.redactor import redactor_for
from harness.workspace.repository import Repository

KEPT = 50


def _path(repository: Repository, create: bool = False) -> str:
    return protected_folder(repository.workspace, repository.root, create) + "/waivers.json"


def reasons(repository: Repository) -> dict[str, str]:
    """The reason of each waiver, by its tree's fingerprint."""
    stored = Store(repository.workspace.home).record(_path(repository), reasons=(dict, str))
    return dict(stored.get("reasons", {}))


def set_reason(repository: Repository, reason: str) -> None:
    """Waive the evidence of the tree as it is now. An empty reason takes the waiver back."""
    tree = tree_of(repository)
    waivers = [(other, text) for other, text in reasons(repository).items() if other != tree]
    if reason:
        waivers.append((tree, redactor_for(repository.workspace).line(reason, 300)))
    data = json.dumps({"reasons": dict(waivers[-KEPT:])}).encode()
    Store(repository.workspace.home).write(_path(repository, create=True), data)
