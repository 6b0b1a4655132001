"""Which commits and stashes hold work that is nowhere else."""

from __future__ import annotations

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace.repository import Repository


def own_commits(repository: Repository, branch: str, doomed: list[str], *keeping: str) -> int:
    """How many commits of `branch` are on no other ref, once the `doomed` branches are gone too."""
    doomed = [repository.stored_branch(name) for name in doomed]
    kept = filter(None, map(repository.commit, keeping))  # one that the call has yet to fetch would void the count
    others = [*[f"--exclude={name}" for name in doomed], "--branches", "--remotes", "--tags", *kept, "--"]
    return int(repository.line("rev-list", "--count", f"refs/heads/{branch}", "--not", *others) or 0)


def commits_only_in(repository: Repository) -> int:
    """How many commits go with the work tree's folder: a clone's unpushed ones, or those made on a detached HEAD."""
    if disk.within(repository.common_dir, repository.root):
        fetched = ("--remotes", "--tags") if repository.remotes() else ()
        return int(repository.line("rev-list", "--count", "--all", "--not", *fetched) or 0)
    if repository.checkout().branch:
        return 0
    steps = repository.line("reflog", "--format=%gs", "HEAD").splitlines()
    if all(not step or step.startswith(("checkout:", "reset:")) for step in steps):  # it only looked at commits
        return 0
    return int(repository.line("rev-list", "--count", "HEAD", "--not", "--branches", "--remotes", "--tags") or 0)


def is_merged(repository: Repository, ref: str, base: str) -> bool:
    """Whether the branch `base` has all of the branch's work: merged, rebased or squashed."""
    from harness.workspace.merged import landed

    return bool(landed(repository, {ref: [base]}))


def stashes(repository: Repository) -> list[str]:
    return repository.line("stash", "list", "--format=%gd").split()


def stash_only_files(repository: Repository, stash: str) -> list[str]:
    """The files whose stashed content is neither in the work tree nor in HEAD."""
    from harness.workspace.git import raw_changes, tree_files

    def changed_from(revision: str) -> dict[str, str]:
        """Each file's blob in the stash; zeros for one that it deletes."""
        output = repository.git("diff-tree", "-r", "-z", "--no-renames", revision, stash, "--")
        return {change.name: change.blob for change in raw_changes(output)}

    changes = changed_from(f"{stash}^1")
    not_in_head = changed_from("HEAD") if repository.checkout().revision else changes
    stashed = {name: blob for name, blob in sorted(changes.items()) if name in not_in_head}
    untracked = tree_files(repository.git("ls-tree", "-r", "-z", f"{stash}^3"))
    stashed.update({name: blob for name, (_, blob) in untracked.items()})
    # Hashed, since without refreshing the index, `git diff` takes a file that was only touched for a changed one.
    files = [name for name in stashed if disk.kind(disk.join(repository.root, name)) == disk.FILE and "\n" not in name]
    present = repository.blob_ids(files)
    return [name for name, blob in stashed.items() if present.get(name, "0" * len(blob)) != blob]
