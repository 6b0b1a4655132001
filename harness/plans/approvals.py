"""Plan-mode plans that the user approved. Each covers one branch, for as long as that branch lives."""

from __future__ import annotations

import time

from harness.base import DAY, disk, quickjson
from harness.base.store import Store, digest
from harness.workspace.projects import protected_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace.repository import Checkout, Repository

WAITS_SECONDS = DAY  # how long a plan approved on a protected branch waits for its branch


def record(repository: Repository) -> None:
    checkout = repository.checkout()
    settle(repository)
    if checkout.is_protected:
        _write(repository, "", {"until": time.time() + WAITS_SECONDS, "branches": repository.local_branches()})
    else:
        _write(repository, checkout.branch, {"birth": _birth(repository, checkout.branch)})


def record_earlier(repository: Repository, branch: str, moment: float) -> None:
    """Record an approval that was given on `branch` at `moment`. Branches may have come and gone since."""
    settle(repository)
    if branch == "HEAD" or repository.protects(branch):
        before = [name for name in repository.local_branches() if born_at(repository, name) < int(moment)]
        _write(repository, "", {"until": moment + WAITS_SECONDS, "branches": before})
    elif repository.has_ref(f"refs/heads/{branch}") and born_at(repository, branch) <= moment:
        _write(repository, branch, {"birth": _birth(repository, branch)})


def settle(repository: Repository) -> str | None:
    """Give a waiting plan to the first branch made since its approval, and return that.

    Empty if the plan is still waiting, and None if none was.
    """
    waiting = Store(repository.workspace.home).record(_path(repository, ""), until=float, branches=list)
    if waiting.get("until", 0) < time.time() or "branches" not in waiting:
        return None
    known = waiting["branches"]
    new = [name for name in repository.local_branches() if name not in known and not repository.protects(name)]
    first = min(new, key=lambda name: (born_at(repository, name), name != repository.checkout().branch), default="")
    if first and not Store.read_only:
        _write(repository, first, {"birth": _birth(repository, first)})
        _write(repository, "", {})
    return first


def covers(checkout: Checkout) -> bool:
    repository = checkout.repository
    if not repository:
        return False
    given_to = settle(repository)
    if not repository.has_ref(f"refs/heads/{checkout.branch}"):  # the call itself makes it
        return given_to == ""
    if given_to == checkout.branch:
        return True
    approved = Store(repository.workspace.home).record(_path(repository, checkout.branch))
    return bool(approved) and approved.get("birth") == _birth(repository, checkout.branch)


def born_at(repository: Repository, branch: str) -> int:
    """The second in which the branch was last started; 0 if git kept no record."""
    seconds = _birth(repository, branch)[:10]
    return int(seconds) if seconds.isdigit() else 0


def _birth(repository: Repository, branch: str) -> str:
    """When and where the branch was last started, which tells it from an earlier one of the same name."""
    log = disk.read_text(f"{repository.common_dir}/logs/refs/heads/{branch}")
    if not log:  # reftable
        made = ("-1", "--date=unix", "--format=%gd %H", "--grep-reflog=^branch: ")
        return repository.line("reflog", "show", *made, f"refs/heads/{branch}", "--").partition("@{")[2]
    lines = log.splitlines()
    words = next((line for line in reversed(lines) if "\tbranch: " in line), lines[0]).partition("\t")[0].split()
    return " ".join(words[-2:-1] + words[:2])


def _path(repository: Repository, branch: str, create: bool = False) -> str:
    folder = protected_folder(repository.workspace, repository.root, create)
    return f"{folder}/approved-plans/{digest(branch) if branch else 'waiting'}.json"


def _write(repository: Repository, branch: str, value: dict[str, object]) -> None:
    Store(repository.workspace.home).write(_path(repository, branch, True), quickjson.dumps(value).encode())
