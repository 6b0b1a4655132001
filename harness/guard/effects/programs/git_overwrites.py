"""What git overwrites on the side: a file that it does not track, whose name another revision does."""

from __future__ import annotations

from harness.guard.effects.git_effects import Overwrite
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.programs.git import checkout_of
from harness.workspace import incoming

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.options import Options
    from harness.workspace.repository import Checkout, Repository


def by_force(call: Invocation, revision: str, specs: list[str]) -> None:
    """Follow a hard reset, or a checkout of paths: those take untracked and ignored files alike."""
    checkout = checkout_of(call)
    repository = _repository_to_ask(checkout, revision)
    if repository and specs:
        _emit(call, repository, incoming.not_in_index(repository, revision, specs), is_forced=True)


def by_switch(call: Invocation, old: Checkout, revision: str) -> None:
    """Follow a move from `old` to `revision`. Unforced, git refuses to lose any but ignored files."""
    _by_range(call, old, f"{old.revision}..{revision}")


def by_integration(call: Invocation, verb: str, options: Options) -> None:
    """Follow a merge, pull, rebase or cherry-pick. Of a pull, only what was fetched before is known."""
    checkout = checkout_of(call)
    if not checkout or verb not in ("merge", "pull", "rebase", "cherry-pick"):
        return
    rebases = verb == "rebase" or (verb == "pull" and options.has("-r --rebase"))
    for named in _sources(verb, options) or [checkout.branch + "@{upstream}"]:
        source = "@{-1}" if named == "-" else named
        if verb == "cherry-pick":
            _by_range(call, checkout, source if ".." in source else f"{source}^..{source}")
        elif rebases and _has_new_commits(checkout, source):  # a rebase starts by checking that out
            by_switch(call, checkout, source)
        else:
            _by_range(call, checkout, f"{checkout.revision}...{source}")


def _sources(verb: str, options: Options) -> list[str]:
    if verb == "pull":
        return [f"{options.operands[0]}/{branch}" for branch in options.operands[1:]]
    return options.values("--onto") or options.operands[:1] if verb == "rebase" else options.operands


def _has_new_commits(checkout: Checkout, source: str) -> bool:
    revisions = f"{checkout.revision}..{source}"
    repository = _repository_to_ask(checkout, revisions)
    return bool(repository and repository.line("rev-list", "-1", revisions, "--"))


def _by_range(call: Invocation, checkout: Checkout, revisions: str) -> None:
    repository = _repository_to_ask(checkout, revisions)
    if repository and "--no-overwrite-ignore" not in call.args:
        _emit(call, repository, incoming.brought_by(repository, revisions), is_forced=False)


def _repository_to_ask(checkout: Checkout | None, revisions: str) -> Repository | None:
    """The repository, if the work tree is on the disk and the revisions can be put to git."""
    if not checkout or not checkout.revision or UNKNOWN in revisions or revisions.startswith("-"):
        return None
    repository = checkout.repository
    is_real = repository and repository.root == checkout.root and not repository.workspace.is_scratch(checkout.root)
    return repository if is_real else None


def _emit(call: Invocation, repository: Repository, blobs: dict[str, str], is_forced: bool) -> None:
    paths = [path for path in incoming.in_the_way(repository, blobs) if call.kind(path)]  # the call may have moved it
    if paths:
        call.emit(Overwrite(checkout_of(call), paths, is_forced))
