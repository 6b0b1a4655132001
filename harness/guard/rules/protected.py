"""The details of `guard-main`, needed only once a call has reached a protected branch."""

from __future__ import annotations

from harness.base import disk
from harness.clients import default_client
from harness.guard.effects.model import UNKNOWN, Write
from harness.guard.rules.model import ASK, Finding
from harness.guard.rules.process import describe
from harness.plans import branch
from harness.plans.code_paths import CodePaths
from harness.workspace import Inquiry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.git_effects import MoveBranch
    from harness.guard.effects.model import Delete
    from harness.workspace import Workspace
    from harness.workspace.repository import Checkout, Repository

MOVES = {"commit": "commit", "apply": "apply a patch", "am": "commit a patch", "pull": "pull another branch"}


def writes_on_protected(
    checkout: Checkout, changes: dict[str, Write | Delete], workspace: Workspace
) -> Iterator[Finding]:
    repository = checkout.repository
    if repository and checkout.is_current and (repository.in_progress("BISECT_LOG") or _settling_a_pull(repository)):
        return
    paths = [path for path, effect in changes.items() if not _makes_room_for_worktrees(effect)]
    for path in _surely_unignored(checkout, paths, workspace)[:1]:
        what = f"{describe(changes[path], checkout, workspace)}, which is {_place(checkout)}"
        yield Finding(changes[path], what, instead=_way_to_write(checkout, path[len(checkout.root) + 1 :], workspace))


def _way_to_write(checkout: Checkout, name: str, workspace: Workspace) -> str:
    then = _then(checkout)
    config = workspace.config(checkout.root)
    if checkout.is_current and branch.needs_plans(config) and CodePaths(config).include(name):
        then = f'then write a plan or, for a small task, run `{workspace.cli} bounded "<reason>"`, and try again.'
    return f"{branch_off(checkout, name, workspace)}    {then}"


def _surely_unignored(checkout: Checkout, paths: list[str], workspace: Workspace) -> list[str]:
    """Those of `paths` that belong to the work tree. If git gives no answer, that is known only of tracked files."""
    inquiry = Inquiry(workspace)
    unignored, repository = checkout.unignored(paths), checkout.repository
    if not inquiry.blind_spot or not repository:
        return unignored
    from harness.workspace.committed import is_in_index

    return [path for path in paths if is_in_index(repository, path)]


def _makes_room_for_worktrees(effect: Write | Delete) -> bool:
    """Whether it only makes the folder that worktrees live in. An empty folder is nothing to git."""
    if not isinstance(effect, Write) or effect.how != "mkdir":
        return False
    clients_own = "/" + default_client().worktree_folder
    return effect.path.endswith((clients_own, disk.parent(clients_own), "/.worktrees"))


def move_of_protected(effect: MoveBranch, checkout: Checkout, workspace: Workspace) -> Iterator[Finding]:
    inquiry = Inquiry(workspace)
    if workspace.is_scratch(checkout.root + "/.") or _only_catches_up(effect, checkout):
        return
    if _finishes_a_pull(effect, checkout) or inquiry.blind_spot:
        return
    what = f"{MOVES.get(effect.verb, effect.verb)} in {workspace.show(checkout.root)}, {_place(checkout)}"
    repository = checkout.repository
    if effect.verb == "merge" and checkout.branch and repository and not repository.remotes():
        yield Finding(effect, f"{what}, and there is no remote for a pull request", ASK, "Leave the merge to the user.")
    else:
        yield Finding(effect, what, instead=_way_to_move(effect, checkout, workspace))


def _finishes_a_pull(effect: MoveBranch, checkout: Checkout) -> bool:
    if not checkout.repository or not checkout.is_current or not _settling_a_pull(checkout.repository):
        return False
    return effect.verb == "commit" or effect.resumes


def _way_to_move(effect: MoveBranch, checkout: Checkout, workspace: Workspace) -> str:
    repository, source = checkout.repository, (effect.sources or [""])[0]
    if effect.verb == "merge" and repository and repository.remotes() and repository.has_ref(f"refs/heads/{source}"):
        import shlex

        push = shlex.join(["push", "-u", repository.remotes()[0], source])
        return f"git -C {workspace.quote(checkout.root)} {push}    then open a pull request."
    if not effect.is_checked_out:
        return "Push your branch, and open a pull request."
    return f"{branch_off(checkout, '', workspace)}    {_then(checkout)}"


def _then(checkout: Checkout) -> str:
    """When to branch off. A call that goes to the protected branch by itself would only go there again."""
    return "then run the same call again." if checkout.is_current else "in this call, just before that step."


def _place(checkout: Checkout) -> str:
    return f"on {checkout.branch}" if checkout.branch else "on a detached HEAD"


def branch_off(checkout: Checkout, name: str, workspace: Workspace) -> str:
    """A command that makes a new branch, named after the file and ready to run."""
    stem = disk.name(name).lstrip(".").partition(".")[0].lower()
    topic = "".join([sign for sign in stem if sign.isascii() and (sign.isalnum() or sign in "-_")]) or "changes"
    repository = checkout.repository
    prefix = "fix-" if repository and repository.has_ref("refs/heads/fix") else "fix/"
    branch, count = prefix + topic, 1
    while repository and repository.has_ref(f"refs/heads/{branch}"):
        count += 1
        branch = f"{prefix}{topic}-{count}"
    return f"git -C {workspace.quote(checkout.root)} switch -c {branch}"


def _only_catches_up(effect: MoveBranch, checkout: Checkout) -> bool:
    """Whether the branch would get nothing but what its remote has."""
    repository, branch = checkout.repository, checkout.branch
    if effect.resumes or effect.verb not in ("pull", "merge", "rebase", "reset"):
        return False
    if effect.verb == "pull":
        return all(source.partition(":")[0] in (branch, "HEAD", f"refs/heads/{branch}") for source in effect.sources)
    if not repository:
        return False
    if effect.verb == "reset" and UNKNOWN not in effect.sources[0]:
        return _reset_catches_up(effect, repository, branch)
    return _are_upstream(effect.sources, repository, branch)


def _reset_catches_up(reset: MoveBranch, repository: Repository, branch: str) -> bool:
    target = reset.sources[0]
    here, there = repository.commit(branch or "HEAD"), repository.commit(target)
    if here == there or (not there and not any(mark in target for mark in "~^@")):
        return True  # it stays where it is, or the word is the name of a file
    # `git switch -c fix && git branch -f main origin/main` is how a commit made on main is taken off it.
    if reset.is_checked_out and repository.git("merge-base", "--is-ancestor", here, there) is None:
        return False
    return _are_upstream(reset.sources, repository, branch)


def _are_upstream(sources: list[str], repository: Repository, branch: str) -> bool:
    upstreams = ["@{u}", "@{upstream}", *[f"{remote}/{branch}" for remote in repository.remotes()]]
    if "FETCH_HEAD" in sources and repository.commit("FETCH_HEAD") in ("", repository.commit(f"{branch}@{{u}}")):
        upstreams.append("FETCH_HEAD")
    return bool(branch) and all(source.replace("refs/remotes/", "") in upstreams for source in sources)


def _settling_a_pull(repository: Repository) -> bool:
    """Whether a merge or rebase of the branch's own upstream has stopped for conflicts, or may have."""
    states = ("MERGE_HEAD", "rebase-merge/onto", "rebase-apply/onto")
    incoming = "".join([disk.read_text(f"{repository.git_dir}/{state}") for state in states]).split()
    upstream = f"{repository.checkout().branch}@{{upstream}}"
    if not incoming:
        return False
    inquiry = Inquiry(repository.workspace)
    return repository.git("merge-base", "--is-ancestor", incoming[0], upstream) is not None or bool(inquiry.blind_spot)
