"""The part of R09 that looks at `git add`."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.git_effects import Stage
from harness.guard.rules.model import DENY, Finding
from harness.workspace import Inquiry
from harness.workspace.secrets import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.model import GitEffect
    from harness.workspace import Workspace
    from harness.workspace.repository import Checkout, Repository


def staged_secrets(effect: GitEffect, written: list[str], workspace: Workspace) -> Iterator[Finding]:
    """The finding for a `git add` that takes a secret file. `written` are those that the call has changed before."""
    checkout = effect.checkout
    if not isinstance(effect, Stage) or not checkout or effect.tracked_only or workspace.is_scratch(checkout.root):
        return
    named = _named_paths(effect, checkout)
    inquiry = Inquiry(workspace)
    paths = _secrets_taken(effect, checkout, named, written, workspace)
    if paths and not inquiry.blind_spot:
        instead = "Stage the other files by name." if effect.is_forced else _ignore(paths[0], checkout.root, workspace)
        yield Finding(effect, f"stage the secret file {workspace.show(paths[0])}", DENY, instead)


def _named_paths(add: Stage, checkout: Checkout) -> list[str]:
    paths = [disk.join(checkout.root, spec) for spec in add.pathspecs]
    if checkout.repository and any(disk.kind(path) == disk.FOLDER or "*" in path or "/:" in path for path in paths):
        return [disk.join(checkout.root, name) for name in _new_or_changed(add, checkout.repository)]
    return paths


def _new_or_changed(add: Stage, repository: Repository) -> list[str]:
    listing = ("ls-files", "-z", "--others", *(() if add.is_forced else ("--exclude-standard",)))
    if repository.git(*listing, "--modified", "--", *add.pathspecs) is None:  # a clean filter holds up only this half
        return repository.names(*listing, "--", *add.pathspecs)
    return repository.names(*listing, "--modified", "--", *add.pathspecs)


def _secrets_taken(
    add: Stage, checkout: Checkout, named: list[str], written: list[str], workspace: Workspace
) -> list[str]:
    paths = [path for path in named if is_secret(workspace, path) and disk.kind(path)]
    if paths:
        from harness.workspace.secret_content import holds_no_secret

        paths = [path for path in paths if path in written or not holds_no_secret(workspace, path)]
    if written:
        from harness.workspace.only_copy import in_pathspecs

        paths += [path for path in in_pathspecs(written, checkout.root, add.pathspecs) if not disk.kind(path)]
    return checkout.unignored(paths) if paths and not add.is_forced else paths


def _ignore(path: str, root: str, workspace: Workspace) -> str:
    from harness.text import shell_quotes

    line = shell_quotes.quote("/" + disk.relative(path, root))
    return f"echo {line} >> {workspace.quote(root + '/.gitignore')}    then stage the rest."
