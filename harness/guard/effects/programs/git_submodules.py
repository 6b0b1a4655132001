"""The git commands that reach into submodules."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.git_effects import Clean, DiscardChanges
from harness.workspace.only_copy import in_pathspecs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.invocation import Invocation
    from harness.workspace.repository import Checkout, Repository

RECURSING = ("git reset", "git checkout", "git switch", "git restore", "git read-tree")


def discard_in_submodules(call: Invocation, repository: Repository, specs: list[str]) -> None:
    """Follow a discard of `specs` into the submodules there, if the command goes that far."""
    removes = call.by in ("git rm", "git submodule")
    if not removes and not (call.by in RECURSING and _recurses(call)):
        return
    for checkout in _submodules(call, repository, specs):
        call.emit(DiscardChanges(checkout, [":/"], in_index=True, in_work_tree=True))
        if removes:  # its whole folder goes
            call.emit(Clean(checkout, ["."], ["-d", "-x"], names_paths=True, follows_unstaging=False))


def _recurses(call: Invocation) -> bool:
    from harness.guard.effects.programs.git_settings import boolean, switch

    given = [arg for arg in call.args if arg.startswith(("--recurse-submodules", "--no-recurse-submodules"))]
    if not given:
        return switch(call, "submodule.recurse") is not False
    option, has_value, value = given[-1].partition("=")
    return boolean(value) is not False if has_value else not option.startswith("--no-")


def _submodules(call: Invocation, repository: Repository, specs: list[str]) -> Iterator[Checkout]:
    """The checked-out submodules that `specs` cover, and theirs."""
    for name in repository.submodules():
        root = disk.join(repository.root, name)
        checkout = call.shell.workspace.checkout(root, call.site.switched)
        if checkout and checkout.repository and checkout.root == root and in_pathspecs([root], repository.root, specs):
            yield checkout
            if disk.below(root, repository.root):
                yield from _submodules(call, checkout.repository, ["."])
