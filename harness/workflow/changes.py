"""What a work tree has changed since a commit, for a reviewer. Git's index is left as it is."""

from __future__ import annotations

from harness import UserError
from harness.workspace.branches import fork_point
from harness.workspace.repository import Repository

PLAIN_DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv")


def base_of(repository: Repository, named: str) -> str:
    """Where the branch left `named`, or else the closest protected branch."""
    repository = repository.waiting()
    if named and not repository.commit(named):
        raise UserError(f"--base {named!r} names no commit.")
    base = fork_point(repository, named)
    if not base:
        raise UserError(
            "Cannot tell where this branch began. Name the commit with --base REF,"
            " or your main branch in guard.protected_branches."
        )
    return base


def changed_since(repository: Repository, commit: str) -> list[str]:
    """The tracked files that differ from `commit`. `--name-only` would also list those that were only touched."""
    counted = repository.names(*PLAIN_DIFF, "--no-renames", "--numstat", "-z", commit, "--")
    return [line.split("\t", 2)[2] for line in counted]


def untracked(repository: Repository) -> list[str]:
    return repository.names("ls-files", "-z", "--others", "--exclude-standard")


def diff(repository: Repository, *arguments: str) -> str:
    """Git's own patch, whatever tools and colours the user has set up."""
    return (repository.git(*PLAIN_DIFF, *arguments) or "").rstrip("\n")
