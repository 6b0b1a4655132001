"""Which commits and stashes hold work that is nowhere else."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace.repository import Repository


def own_commits(repository: Repository, branch: str, doomed: list[str], *keeping: str) -> int:
    """How many commits of `branch` are on no other ref, once the `doomed` branches are gone too."""
    doomed = [repository.stored_branch(name) for name in doomed]
    others = [*[f"--exclude={name}" for name in doomed], "--branches", "--remotes", "--tags", *keeping, "--"]
    return int(repository.line("rev-list", "--count", f"refs/heads/{branch}", "--not", *others) or 0)


def is_merged(repository: Repository, ref: str, base: str) -> bool:
    """Whether the branch `base` has all of the branch's work: merged, rebased or squashed."""
    from harness.workspace.landing import landed

    return bool(landed(repository, {ref: [base]}))


def stashes(repository: Repository) -> list[str]:
    return repository.line("stash", "list", "--format=%gd").split()


def stash_only_files(repository: Repository, stash: str) -> list[str]:
    """The files whose stashed content is neither in the work tree nor in HEAD."""

    def differing(*revisions: str) -> set[str]:
        return set(repository.names("diff", "--name-only", "-z", "--no-renames", *revisions, "--"))

    tracked = differing(f"{stash}^1", stash) & differing(stash) & differing(stash, "HEAD")
    untracked = [entry.split(None, 3)[2:] for entry in repository.names("ls-tree", "-r", "-z", f"{stash}^3")]
    present = repository.git("hash-object", "--stdin-paths", stdin="\n".join([name for _, name in untracked])) or ""
    return sorted(tracked) + [name for blob, name in untracked if blob not in present]
