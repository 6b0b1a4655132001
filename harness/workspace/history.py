"""Which commits and stashes hold work that is nowhere else."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace.repository import Repository

MAX_COMPARED = "300"  # commits of a base branch that are searched for a squash


def own_commits(repository: Repository, branch: str, doomed: list[str], *keeping: str) -> int:
    """How many commits of `branch` are on no other ref, once the `doomed` branches are gone too."""
    others = [*[f"--exclude={name}" for name in doomed], "--branches", "--remotes", "--tags", *keeping, "--"]
    return int(repository.line("rev-list", "--count", f"refs/heads/{branch}", "--not", *others) or 0)


def is_merged(repository: Repository, revision: str, base: str) -> bool:
    """Whether `base` has all of the work: merged, rebased or squashed."""
    fork = repository.line("merge-base", base, revision)
    if not fork:
        return False
    marks = repository.git("cherry", base, revision)
    if marks is not None and not any(line.startswith("+") for line in marks.splitlines()):
        return True
    names = [
        ":(literal)" + name for name in repository.names("diff", "--name-only", "-z", "--no-renames", fork, revision)
    ]
    if len(names) > 1000:
        return False
    if not names or repository.git("diff", "--quiet", base, revision, "--", *names) is not None:
        return True
    plain = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-renames")
    whole = repository.git("diff", *plain, fork, revision) or ""
    since = repository.git(
        "log", "-p", *plain, "--format=commit %H", "-n", MAX_COMPARED, f"{fork}..{base}", "--", *names
    )
    ids = [(repository.git("patch-id", "--stable", stdin=patch) or "").split() for patch in (whole, since or "")]
    return bool(ids[0]) and ids[0][0] in ids[1]


def bases(repository: Repository) -> list[str]:
    """The refs that finished work lands on."""
    refs = repository.line("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()
    return [ref for ref in refs if repository.protects(ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1])]


def protected_refs(repository: Repository) -> list[str]:
    """The protected branches that exist, by their exact names: local first, then each remote's."""
    places = ["heads", *(f"remotes/{remote}" for remote in repository.remotes())]
    refs = [f"refs/{place}/{name}" for name in repository.protected_branches() for place in places]
    return list(filter(repository.has_ref, dict.fromkeys(refs)))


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
