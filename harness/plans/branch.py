"""Whether a branch has a plan, or is marked as a small task."""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.base.store import Store, digest
from harness.config import OWN_FILE
from harness.plans import CODE_PATHS, is_plans_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.config import Config
    from harness.workspace.repository import Checkout, Repository

PLAN_FOLDERS = ("docs/superpowers/plans", "docs/plans")
BOUNDED = ".bounded"
ADOPTED = "openspec and superpowers"  # the heading that marks a project's CLAUDE.md


def needs_plans(config: Config) -> bool:
    """Whether `plan.scope` takes in the config's work tree."""
    root = config.root
    if config.values.get("plan.scope") != "adopted" or any(
        disk.kind(f"{root}/{name}") for name in (OWN_FILE, CODE_PATHS)
    ):
        return True
    return is_adopted(root)


def is_adopted(root: str) -> bool:
    return any(has_section(disk.read_text(f"{root}/{name}")) for name in ("CLAUDE.md", ".claude/CLAUDE.md"))


def has_section(text: str) -> bool:
    return any(line.strip().startswith("#") and ADOPTED in line for line in text.lower().splitlines())


def is_plan(name: str) -> bool:
    return any(disk.below(name.lower(), folder) for folder in PLAN_FOLDERS) and not disk.name(name).startswith(".")


def plans_file(root: str) -> str:
    """The path of the Plans.md in `root`, in whatever letter case; empty if there is none."""
    names = [name for name in disk.entries(root) if is_plans_file(name)]
    paths = (disk.join(root, name) for name in sorted(names, key=lambda name: (name != "Plans.md", name)))
    return next((path for path in paths if disk.kind(path, follow=True) == disk.FILE), "")


def is_bounded(checkout: Checkout) -> bool:
    marker = disk.join(checkout.root, BOUNDED)
    repository = checkout.repository
    if not repository or not disk.kind(marker):
        return False
    named = bounded_branches(disk.read_text(marker), repository)
    if named:
        return checkout.branch in named
    return checkout.is_current and disk.modified(marker) >= repository.switched_at()


def is_under_way(checkout: Checkout) -> bool:
    """Whether Plans.md has a task in progress, or the user approved a plan-mode plan for this branch."""
    from harness.plans.approvals import covers

    path = plans_file(checkout.root)
    return bool(path and _has_task_in_progress(path, checkout)) or covers(checkout)


def _has_task_in_progress(path: str, checkout: Checkout) -> bool:
    from harness.plans.markers import WIP
    from harness.plans.parser import read_plan

    try:
        return any(task.state == WIP for task in read_plan(path).tasks)
    except UserError as error:
        if checkout.repository:
            checkout.repository.workspace.blind_spots.append(str(error).rstrip("."))
        return False


def bounded_branches(text: str, repository: Repository) -> list[str]:
    """The branches that a `.bounded` names. A line is `<branch> # <reason>`, or free text."""
    return [branch for line in text.splitlines() for branch in _named_in(line, repository)]


def _named_in(line: str, repository: Repository) -> list[str]:
    before, comment, _ = f" {line}".partition(" #")
    words = [word.strip(":,.;`'\"()") for word in before.split()]
    exact = line.strip().partition(" #")[0].strip()
    if comment and words != [exact] and " " not in exact and repository.has_ref(f"refs/heads/{exact}"):
        return [exact]  # its punctuation is part of the name
    if len(words) == 1 and (comment or _looks_like_a_branch(words[0], repository)):
        return words
    return [word for word in words if _is_feature_branch(word, repository)]


def _looks_like_a_branch(word: str, repository: Repository) -> bool:
    return "/" in word and not disk.kind(disk.join(repository.root, word))


def _is_feature_branch(word: str, repository: Repository) -> bool:
    return repository.has_ref(f"refs/heads/{word}") and not repository.protects(word)


def plan_of(checkout: Checkout, config: Config | None = None) -> str:
    """The branch's plan file, relative to the root; empty if it has none.

    With a `config`, also one in a folder that it names or of another planning tool. Our commands do not run those.
    """
    repository = checkout.repository
    if not repository:
        return ""
    if name := remembered_plan(checkout, config):
        return name
    from harness.plans.search import search

    name = search(checkout, repository, config)
    if name and checkout.is_current:
        stamp = _stamp(checkout, repository, config, name)
        Store(repository.workspace.home).cache(_cache_key(checkout, config), stamp.encode("utf-8", "surrogateescape"))
    return name


def remembered_plan(checkout: Checkout, config: Config | None) -> str:
    """What `plan_of` last found, if neither the branch nor that file has changed since."""
    repository = checkout.repository
    if not repository or not checkout.is_current:
        return ""
    remembered = Store(repository.workspace.home).read("cache/" + _cache_key(checkout, config))
    name = remembered.partition("\n")[2]
    return name if name and remembered == _stamp(checkout, repository, config, name) else ""


def _cache_key(checkout: Checkout, config: Config | None) -> str:
    return f"plans/{digest(checkout.root)}{'-any' if config else ''}"


def _stamp(checkout: Checkout, repository: Repository, config: Config | None, name: str) -> str:
    folders = config.strings("plan.folders") if config else []
    written = disk.modified(disk.join(checkout.root, name))
    return f"{checkout.branch} {repository.switched_at()} {written} {folders}\n{name}"
