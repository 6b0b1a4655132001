"""The details of `guard-main`, needed only once a call has reached a protected branch."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.git_effects import MoveBranch, Push
from harness.guard.effects.model import UNKNOWN, Write
from harness.guard.rules.model import ASK, Finding
from harness.guard.rules.process import describe
from harness.guard.rules.remedies import branch_off, is_here, mark_small_task, new_branch, push_branch
from harness.plans import branch
from harness.plans.code_paths import CodePaths
from harness.text import shell_quotes
from harness.workspace import Inquiry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.model import Delete
    from harness.guard.rules.model import JudgedCall
    from harness.workspace import Workspace
    from harness.workspace.repository import Checkout, Repository

MOVES = {"commit": "commit", "apply": "apply a patch", "am": "commit a patch", "pull": "pull another branch"}
IF_NOT_SMALL = "That makes a branch for a small task; give your own reason. A larger one needs a branch with a plan."
IN_PLACE_OF_CALL = "in place of this call, then open a pull request."


def writes_on_protected(checkout: Checkout, changes: dict[str, Write | Delete], call: JudgedCall) -> Iterator[Finding]:
    repository, workspace = checkout.repository, call.workspace
    if repository and checkout.is_current and (repository.in_progress("BISECT_LOG") or _settling_a_merge(repository)):
        return
    paths = _surely_unignored(checkout, [path for path in changes if not _is_empty_folder(changes[path])], workspace)
    if paths:
        effect, names = changes[paths[0]], [path[len(checkout.root) + 1 :] for path in paths]
        what = f"{describe(effect, checkout, workspace)}, which is {_place(checkout)}"
        yield Finding(effect, what, instead=_way_off(checkout, names, call))


def _way_off(checkout: Checkout, names: list[str], call: JudgedCall) -> str:
    """One command after which neither process rule stops the call, which changes the files `names`.

    For another repository that is always the kit's own command, since no allow rule fits `git -C`.
    """
    workspace, then, name = call.workspace, _then(checkout, call), "".join(names[:1])
    if _needs_a_plan(checkout, names, workspace) or not is_here(checkout.root, workspace):
        return f"{mark_small_task(checkout, workspace, new_branch(checkout, name))}    {then} {IF_NOT_SMALL}"
    return f"{branch_off(checkout, name, workspace)}    {then}"


def _needs_a_plan(checkout: Checkout, names: list[str], workspace: Workspace) -> bool:
    """Whether `require-plan` may stop these changes on a new branch. A whole folder may hold code."""
    config = workspace.config(checkout.root)
    code_paths = CodePaths(config)
    is_code = any(code_paths.include(name) or not disk.name(name) for name in names)
    return is_code and branch.needs_plans(config)


def _surely_unignored(checkout: Checkout, paths: list[str], workspace: Workspace) -> list[str]:
    """Those of `paths` that belong to the work tree. If git gives no answer, that is known only of tracked files."""
    inquiry = Inquiry(workspace)
    unignored, repository = checkout.unignored(paths), checkout.repository
    if not inquiry.blind_spot or not repository:
        return unignored
    from harness.workspace.committed import is_in_index

    return [path for path in paths if is_in_index(repository, path)]


def _is_empty_folder(effect: Write | Delete) -> bool:
    """Whether it only makes a folder, or removes one that holds nothing. Git sees neither."""
    if isinstance(effect, Write):
        return effect.how == "mkdir"
    return disk.kind(effect.path) == disk.FOLDER and not disk.entries(effect.path)


def move_of_protected(effect: MoveBranch, checkout: Checkout, call: JudgedCall) -> Iterator[Finding]:
    workspace = call.workspace
    inquiry = Inquiry(workspace)
    if workspace.is_scratch(checkout.root + "/.") or _only_catches_up(effect, checkout):
        return
    if _finishes_a_merge(effect, checkout) or inquiry.blind_spot:
        return
    what = f"{MOVES.get(effect.verb, effect.verb)} in {workspace.show(checkout.root)}, {_place(checkout)}"
    repository = checkout.repository
    if checkout.branch and repository and _is_part_of_a_merge(effect, repository, call) and not repository.remotes():
        yield Finding(effect, f"{what}, and there is no remote for a pull request", ASK, "Leave the merge to the user.")
    else:
        yield Finding(effect, what, instead=_way_to_move(effect, checkout, call))


def _is_part_of_a_merge(effect: MoveBranch, repository: Repository, call: JudgedCall) -> bool:
    """Whether it merges, or commits what `git merge --squash` staged, in this call or before it."""
    if effect.verb != "commit":
        return effect.verb == "merge"
    earlier = [move for move in call.effects[: call.effects.index(effect)] if isinstance(move, MoveBranch)]
    has_merged = any(move.verb == "merge" and move.checkout is effect.checkout for move in earlier)
    return has_merged or repository.in_progress("SQUASH_MSG")


def _finishes_a_merge(effect: MoveBranch, checkout: Checkout) -> bool:
    if not checkout.repository or not checkout.is_current or not _settling_a_merge(checkout.repository):
        return False
    return effect.verb == "commit" or effect.resumes


def _way_to_move(effect: MoveBranch, checkout: Checkout, call: JudgedCall) -> str:
    repository, source = checkout.repository, (effect.sources or [""])[0]
    is_landing = effect.verb in ("merge", "rebase") and repository and repository.has_ref(f"refs/heads/{source}")
    if is_landing and repository and repository.remotes():
        return f"{push_branch(checkout.root, repository.usual_remote(), source, call.workspace)}    {IN_PLACE_OF_CALL}"
    if not effect.is_checked_out:
        return "Push your branch, and open a pull request."
    return _way_off(checkout, [], call)


def _then(checkout: Checkout, call: JudgedCall) -> str:
    """When to branch off, and what becomes of the call's push.

    A call that goes to the protected branch by itself would only go there again.
    """
    when = "then run the same call again" if checkout.is_current else "in this call, just before that step"
    for push in call.effects:
        if isinstance(push, Push) and push.checkout and push.checkout.root == checkout.root and push.is_to_protected:
            own_push = f"git push -u {shell_quotes.quote(push.remote)} HEAD".replace(UNKNOWN, "…")
            return f"{when}, with `{own_push}` as its push, and open a pull request."
    return f"{when}."


def _place(checkout: Checkout) -> str:
    return f"on {checkout.branch}" if checkout.branch else "on a detached HEAD"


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


def _settling_a_merge(repository: Repository) -> bool:
    """Whether a merge or rebase that may happen on this branch has stopped for conflicts, or may have.

    That is one of the branch's own upstream or, where there is no remote, a merge that the user was asked about.
    """
    states = ("MERGE_HEAD", "rebase-merge/onto", "rebase-apply/onto")
    incoming = "".join([disk.read_text(f"{repository.git_dir}/{state}") for state in states]).split()
    upstream = f"{repository.checkout().branch}@{{upstream}}"
    if not incoming:
        return False
    inquiry = Inquiry(repository.workspace)
    if repository.in_progress("MERGE_HEAD") and not repository.remotes():
        return True
    return repository.git("merge-base", "--is-ancestor", incoming[0], upstream) is not None or bool(inquiry.blind_spot)
