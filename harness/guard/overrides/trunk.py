"""Which rules of the group `trunk` are lifted in a work tree, for whatever has to agree with the guard."""

from __future__ import annotations

from harness.guard.overrides.configured import is_set_to_pass
from harness.guard.overrides.grants import TRUNK_RULES, in_force

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository


def lifted_rules(workspace: Workspace, root: str) -> list[str]:
    """The ids of those that a grant or the config lifts at `root`."""
    given, config = in_force(workspace, root), workspace.config(root)
    return [rule for rule in TRUNK_RULES if is_set_to_pass(rule, config) or any(grant.covers(rule) for grant in given)]


def takes_no_changes(repository: Repository) -> bool:
    """Whether `guard-main` stops changes to what is checked out."""
    return repository.checkout().is_protected and "guard-main" not in lifted_rules(
        repository.workspace, repository.root
    )
