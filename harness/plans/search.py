"""The search for a branch's plan. Plans do not name their branch, so there are three ways to tell."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild
from harness.plans.branch import PLAN_FOLDERS, is_plan
from harness.workspace.status import read_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.workspace.repository import Checkout, Repository

OTHER_BASES = ("develop", "dev", "trunk")  # not protected, yet what feature branches start from


def search(checkout: Checkout, repository: Repository) -> str:
    on_disk = {name for folder in PLAN_FOLDERS for name in _files(checkout.root, folder)}
    left_out = _left_out_by_sparse_checkout(repository) - on_disk
    plans = sorted(on_disk | left_out, reverse=True)
    if not plans and checkout.is_current:
        return ""
    return (
        _named_after(plans, checkout.branch)
        or _changed_on_branch(checkout, repository, plans)
        or next((name for name in plans if _names(disk.read_text(f"{checkout.root}/{name}"), checkout.branch)), "")
        or _naming_in_head(repository, left_out, checkout.branch)
    )


def _named_after(plans: list[str], branch: str) -> str:
    slug = disk.name(branch).lower()
    endings = (f"-{slug}", "-" + slug.replace("worktree-", "", 1))
    return next((name for name in plans if ("-" + disk.name(name).lower()).rpartition(".")[0].endswith(endings)), "")


def _changed_on_branch(checkout: Checkout, repository: Repository, plans: list[str]) -> str:
    present = {disk.folded(name): name for name in plans}  # on a Mac, git may say `Docs/plans`
    for name in filter(is_plan, _new_or_changed(checkout, repository, plans)):
        if name in plans or not checkout.is_current:
            return name
        if repository.ignores_case and disk.folded(name) in present:
            return present[disk.folded(name)]
    return ""


def _left_out_by_sparse_checkout(repository: Repository) -> set[str]:
    if not disk.kind(repository.git_dir + "/info/sparse-checkout"):
        return set()
    listed = repository.names("ls-files", "-z", "-t", "--", *PLAN_FOLDERS)
    return {entry[2:] for entry in listed if entry.startswith("S ") and is_plan(entry[2:])}


def _naming_in_head(repository: Repository, plans: set[str], branch: str) -> str:
    """The first of these committed plans whose text holds the branch's name."""
    likely = repository.names("grep", "-lzF", "-e", branch, "HEAD", "--", *PLAN_FOLDERS) if plans else []
    for blob in likely:
        name = blob.partition(":")[2]
        if name in plans and _names(repository.git("cat-file", "blob", blob) or "", branch):
            return name
    return ""


def _files(root: str, folder: str) -> Iterator[str]:
    for entry in disk.entries(f"{root}/{folder}"):
        name = f"{folder}/{entry}"
        if disk.kind(f"{root}/{name}") == disk.FOLDER:
            yield from _files(root, name)
        elif is_plan(name):
            yield name


def _new_or_changed(checkout: Checkout, repository: Repository, plans: list[str]) -> Iterator[str]:
    own_commits = _own_commits(checkout, repository)
    if checkout.root == repository.root:
        yield from [change.name for change in read_status(repository, PLAN_FOLDERS, untracked="all") or ()]
    listing = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=AM")
    yield from repository.names(*listing, *own_commits, "--", *PLAN_FOLDERS)
    yield from _ignored_and_new(checkout, repository, plans)


def _own_commits(checkout: Checkout, repository: Repository) -> tuple[str, ...]:
    """The arguments by which git lists the commits that the branch has, and no base."""
    names = (*repository.protected_branches(), *repository.configured_branches(), *OTHER_BASES)
    # A glob needs a wildcard, or git appends `/*`; `[m]ain` is one, and matches nothing else.
    bases = [name if is_wild(name) else f"[{name[0]}]{name[1:]}" for name in names if name != checkout.branch]
    globs = [f"--glob=refs/{place}/{base}" for base in bases for place in ("heads", "remotes/*")]
    return (checkout.revision, "--not", *globs)


def _ignored_and_new(checkout: Checkout, repository: Repository, plans: list[str]) -> list[str]:
    """The ignored plans written after the commit that the branch left. Git has no history for them."""
    tracked = repository.unignored([f"{repository.root}/{name}" for name in plans])
    ignored = set(plans) - {disk.relative(path, repository.root) for path in tracked}
    if not ignored:
        return []
    first = repository.line("rev-list", *_own_commits(checkout, repository)).rpartition("\n")[2]
    left_at = int(repository.line("log", "-1", "--format=%ct", f"{first}^" if first else checkout.revision) or 0)
    return [
        name for name in sorted(ignored, reverse=True) if disk.modified(f"{checkout.root}/{name}") >= left_at * 10**9
    ]


def _names(text: str, branch: str) -> bool:
    """Whether `text` holds the whole branch name. A name that is an everyday word has to be called a branch."""
    lines = [line for line in text.splitlines() if branch in line]
    if branch.isalpha():
        lines = [line for line in lines if "branch" in line.lower() or f"`{branch}`" in line]
    return any(_has_word(line, branch) for line in lines)


def _has_word(line: str, branch: str) -> bool:
    words = "".join([letter if letter.isalnum() or letter in "-_./" + branch else " " for letter in line]).split()
    return any(word.rstrip(".") in (branch, f"origin/{branch}") for word in words)
