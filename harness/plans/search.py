"""The search for a branch's plan. Plans do not name their branch, so there are three ways to tell."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild
from harness.plans.approvals import born_at
from harness.plans.layouts import OWN, all_layouts
from harness.workspace.status import read_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.config import Config
    from harness.plans.layouts import Layout
    from harness.workspace.repository import Checkout, Repository

    Plans = dict[str, Layout]  # by their paths from the root

OTHER_BASES = ("develop", "dev", "trunk")  # not protected, yet what feature branches start from


def search(checkout: Checkout, repository: Repository, config: Config | None = None) -> str:
    """The branch's plan in our own folders or, with a `config`, in any layout; empty if it has none."""
    layouts = all_layouts(config) if config else OWN
    on_disk = {name: layout for layout in reversed(layouts) for name in layout.plans(checkout.root)}
    left_out = _left_out_by_sparse_checkout(repository, layouts)
    plans = dict(sorted({**left_out, **on_disk}.items(), reverse=True))
    if not plans and checkout.is_current and not any(layout.has_archive(checkout.root) for layout in layouts):
        return ""
    if not checkout.branch:  # under jj, there is no name to go by
        return _changed_on_branch(checkout, repository, plans, layouts)
    return (
        _first_open(checkout, plans, _named_after(plans, checkout.branch))
        or _changed_on_branch(checkout, repository, plans, layouts)
        or _first_open(checkout, plans, _naming(checkout, plans))
        or _naming_in_head(repository, set(left_out) - set(on_disk), layouts, checkout.branch)
    )


def _first_open(checkout: Checkout, plans: Plans, names: Iterator[str]) -> str:
    """The first that is not finished. A later branch of the same name is other work."""
    return next((name for name in names if not plans[name].finished_at(checkout.root, name)), "")


def _named_after(plans: Plans, branch: str) -> Iterator[str]:
    slug = disk.name(branch).lower()
    slugs = {slug, slug.replace("worktree-", "", 1)}
    return (name for name, layout in plans.items() if any(layout.is_named_after(name, slug) for slug in slugs))


def _naming(checkout: Checkout, plans: Plans) -> Iterator[str]:
    return (name for name in plans if _names(disk.read_text(f"{checkout.root}/{name}"), checkout.branch))


def _changed_on_branch(checkout: Checkout, repository: Repository, plans: Plans, layouts: list[Layout]) -> str:
    present = {disk.folded(name): name for name in plans}  # on a Mac, git may say `Docs/plans`
    for name in _new_or_changed(checkout, repository, plans, layouts):
        if name in plans or (not checkout.is_current and any(layout.holds(name) for layout in layouts)):
            return name
        if repository.ignores_case and disk.folded(name) in present:
            return present[disk.folded(name)]
        if plan := _plan_for(name, checkout, layouts):
            return plan
    return ""


def _left_out_by_sparse_checkout(repository: Repository, layouts: list[Layout]) -> Plans:
    if not disk.kind(repository.git_dir + "/info/sparse-checkout"):
        return {}
    listed = repository.names("ls-files", "-z", "-t", "--", *_folders(layouts))
    names = [entry[2:] for entry in listed if entry.startswith("S ")]
    return {name: layout for layout in layouts for name in names if layout.holds(name)}


def _naming_in_head(repository: Repository, plans: set[str], layouts: list[Layout], branch: str) -> str:
    """The first of these committed plans whose text holds the branch's name."""
    likely = repository.names("grep", "-lzF", "-e", branch, "HEAD", "--", *_folders(layouts)) if plans else []
    for blob in likely:
        name = blob.partition(":")[2]
        if name in plans and _names(repository.stored_text(blob) or "", branch):
            return name
    return ""


def _folders(layouts: list[Layout]) -> tuple[str, ...]:
    return tuple([layout.folder for layout in layouts])


def _new_or_changed(checkout: Checkout, repository: Repository, plans: Plans, layouts: list[Layout]) -> Iterator[str]:
    def is_current_work(name: str) -> bool:
        """Whether it is open, or was finished on this branch. An uncommitted plan is there on every later one too."""
        finished_at = plans[name].finished_at(checkout.root, name) if name in plans else 0
        return not finished_at or _is_since_birth(finished_at, checkout, repository)

    if checkout.root == repository.root:
        changes = read_status(repository, _folders(layouts), untracked="all") or ()
        names = [_plan_for(change.name, checkout, layouts) or change.name for change in changes]
        yield from filter(is_current_work, names)
    yield from _committed_on_branch(checkout, repository, layouts)
    yield from filter(is_current_work, _ignored_and_new(checkout, repository, list(plans)))


def _committed_on_branch(checkout: Checkout, repository: Repository, layouts: list[Layout]) -> list[str]:
    listing = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=AM")
    return repository.names(*listing, *_own_commits(checkout, repository), "--", *_folders(layouts))


def _plan_for(name: str, checkout: Checkout, layouts: list[Layout]) -> str:
    """The plan that a change to this other file is work on, if it is there."""
    plans = filter(None, (layout.plan_for(checkout.root, name) for layout in layouts))
    return next((plan for plan in plans if disk.kind(f"{checkout.root}/{plan}")), "")


def _is_since_birth(moment: int, checkout: Checkout, repository: Repository) -> bool:
    """Whether the branch was there by then. Git dates its birth only to the second, but the last switch exactly."""
    if not checkout.is_current:
        return False
    return moment >= min(repository.switched_at(), (born_at(repository, checkout.branch) + 1) * 10**9)


def _own_commits(checkout: Checkout, repository: Repository) -> tuple[str, ...]:
    """The arguments by which git lists the commits that the branch has, and no base."""
    names = (*repository.protected_branches(), *repository.configured_branches(), *OTHER_BASES)
    # A glob needs a wildcard, or git appends `/*`; `[m]ain` is one, and matches nothing else.
    bases = [name if is_wild(name) else f"[{name[0]}]{name[1:]}" for name in names if name != checkout.branch]
    globs = [f"--glob=refs/{place}/{base}" for base in bases for place in ("heads", "remotes/*")]
    return (checkout.revision, "--not", *globs)


def _ignored_and_new(checkout: Checkout, repository: Repository, plans: list[str]) -> list[str]:
    """The ignored plans written after the commit that the branch left. Git has no history for them."""
    paths = [f"{repository.root}/{name}" for name in plans]
    # Git refuses to answer for a path beyond a link, and has no history for it either.
    folders = {folder for folder in set(map(disk.parent, paths)) if repository.workspace.real(folder) == folder}
    tracked = repository.unignored([path for path in paths if disk.parent(path) in folders]) if folders else []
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
