"""R11: git commands that throw work away."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.git_effects import (
    Clean,
    Discard,
    DiscardChanges,
    GiveUp,
    KeepCommits,
    MoveBranch,
    Overwrite,
    Push,
    Removal,
    RemoveBranches,
    RemoveStashes,
    RemoveWorktrees,
    RewriteHistory,
    Stash,
    Unstash,
)
from harness.guard.effects.model import UNKNOWN, GitEffect
from harness.guard.rules import losses
from harness.guard.rules.model import ASK, Finding, Rule
from harness.guard.rules.remedies import git_at
from harness.guard.rules.scripts import in_reviewed_script
from harness.plans.branch import BOUNDED
from harness.text import shell_quotes
from harness.text.counts import counted
from harness.workspace import branches, history
from harness.workspace.only_copy import HIDDEN, IGNORED, in_pathspecs, is_copy
from harness.workspace.own_work import is_own_branch, is_own_stash, without_own
from harness.workspace.regenerable import is_always_regenerable
from harness.workspace.unfinished import RESOLVED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.rules.model import JudgedCall
    from harness.workspace.repository import Repository


HARMS: dict[type, str] = {
    DiscardChanges: "discard unsaved changes to",
    GiveUp: "also discard unsaved changes to",
    Overwrite: "overwrite the only copy of",
}


def discards(call: JudgedCall) -> Iterator[Finding]:
    earlier: list[GitEffect] = []
    for effect in call.effects:
        if isinstance(effect, Discard):
            yield from _judge(effect, earlier, call)
        elif isinstance(effect, GitEffect):
            earlier.append(effect)


def _judge(effect: Discard, earlier: list[GitEffect], call: JudgedCall) -> Iterator[Finding]:
    if not effect.checkout:
        yield from _out_of_sight(effect, call)
    elif isinstance(effect, Removal) and any(UNKNOWN in name for name in effect.names):
        if not call.workspace.is_scratch(effect.checkout.root) and not in_reviewed_script(effect, call):
            yield Finding(effect, f"remove a {effect.noun} that cannot be worked out", instead="Name it.")
    elif repository := losses.real_repository(effect, call.workspace):
        yield from _losses(effect, repository, losses.in_work_tree(earlier, repository.root))
        yield from _homeless_commits(effect, repository, earlier)


def _out_of_sight(effect: Discard, call: JudgedCall) -> Iterator[Finding]:
    if (effect.site.host or UNKNOWN in effect.site.cwd) and not in_reviewed_script(effect, call):
        place = f"on {effect.site.host}" if effect.site.host else "in a folder"
        yield Finding(effect, f"discard work {place} that the guard cannot see")


def _losses(effect: Discard, repository: Repository, before: list[GitEffect]) -> Iterator[Finding]:
    if isinstance(effect, RemoveBranches):
        return _branches(effect, repository, before)
    if isinstance(effect, RemoveStashes):
        return _stashes(effect, repository, before)
    if isinstance(effect, losses.FILE_DISCARDS):
        return _files(effect, repository, before)
    return _commits(effect, repository)


def _branches(effect: RemoveBranches, repository: Repository, before: list[GitEffect]) -> Iterator[Finding]:
    kept = {branch for earlier in before for branch in _branches_kept_by(earlier)}
    for branch in effect.names:
        count = 0 if branch in kept else history.own_commits(repository, branch, effect.names)
        if count and not _is_merged(repository, f"refs/heads/{branch}") and not is_own_branch(repository, branch):
            what = f"delete {branch}, with {counted(count, 'commit')} that no other branch has"
            yield Finding(effect, what, instead="Merge or push the branch first, or leave it.")


def _branches_kept_by(effect: GitEffect) -> list[str]:
    if isinstance(effect, Push):
        return [effect.branch]
    if isinstance(effect, KeepCommits):
        return [effect.start]
    return effect.sources if isinstance(effect, MoveBranch) and effect.verb == "merge" else []


def _is_merged(repository: Repository, ref: str) -> bool:
    return any(history.is_merged(repository, ref, base) for base in branches.bases(repository) if base != ref)


def _stashes(effect: RemoveStashes, repository: Repository, before: list[GitEffect]) -> Iterator[Finding]:
    if not effect.names:
        yield from _stashed_work(effect, history.stashes(repository), repository)
        for stash in [earlier for earlier in before if isinstance(earlier, Stash)]:
            yield from _just_stashed(effect, stash, repository, before)
    elif any(isinstance(earlier, Unstash) and not earlier.pops for earlier in before):
        return  # the work tree has what it held
    elif made := [earlier for earlier in before if isinstance(earlier, Stash)]:  # the one just made goes
        yield from _just_stashed(effect, made[-1], repository, before)
    else:
        yield from _stashed_work(effect, effect.names, repository)


def _just_stashed(
    effect: RemoveStashes, stash: Stash, repository: Repository, before: list[GitEffect]
) -> Iterator[Finding]:
    taken = losses.stashed_files(stash, repository)
    if lost := without_own(repository.workspace, losses.still_unsaved(taken, stash, before)):
        what = f"discard unsaved changes to {losses.listed(repository.workspace, lost)}"
        yield Finding(effect, what, instead="Leave the stash in place.")


def _stashed_work(effect: RemoveStashes, stashes: list[str], repository: Repository) -> Iterator[Finding]:
    workspace = repository.workspace
    for stash in stashes:
        names = history.stash_only_files(repository, stash)
        if names and not is_own_stash(repository, stash, names):
            what = f"drop {stash}, the only copy of changes to {losses.listed(workspace, names)}"
            show = f"{git_at(repository.root, workspace)} stash show -p {shell_quotes.quote(stash)}"
            yield Finding(effect, what, instead=f"{show}    to see what it holds, or leave it.")


def _commits(effect: Discard, repository: Repository) -> Iterator[Finding]:
    if isinstance(effect, RewriteHistory):
        chosen, what = "--branches --not --remotes", "rewrite {} that no remote has"
    else:
        chosen, what = "--reflog --not --branches --remotes --tags", "destroy {} that only the reflog or a stash has"
    count = int(repository.line("rev-list", "--count", *chosen.split()) or 0)
    if count:
        yield Finding(effect, what.format(counted(count, "commit")), instead="Push or branch what should stay first.")


def _homeless_commits(effect: Discard, repository: Repository, earlier: list[GitEffect]) -> Iterator[Finding]:
    """The commits that go with a nested repository, or with a worktree's detached HEAD."""
    if any(isinstance(before, (KeepCommits, Push)) for before in earlier):
        return
    workspace = repository.workspace
    for root in _removed_folders(effect, repository):
        removed = workspace.repository(root) if disk.kind(root + "/.git") else None
        count = history.commits_only_in(removed) if removed and not workspace.is_scratch(root) else 0
        if count:
            what = f"delete {workspace.show(root)}, with {counted(count, 'commit')} that no branch elsewhere has"
            yield Finding(effect, what, instead="Push or branch what should stay first.")


def _removed_folders(effect: Discard, repository: Repository) -> list[str]:
    """What the effect removes even if it is a work tree."""
    if isinstance(effect, Clean) and "-ff" in effect.options:
        return [
            path for path in losses.cleaned(effect, repository) if not is_always_regenerable(repository.workspace, path)
        ]
    return effect.names if isinstance(effect, RemoveWorktrees) else []


def _files(effect: losses.FileDiscard, repository: Repository, before: list[GitEffect]) -> Iterator[Finding]:
    reasons = losses.discarded_files(effect, repository)
    if isinstance(effect, DiscardChanges) and effect.in_index and effect.in_work_tree:
        added = losses.newly_staged(repository, before)
        reasons.update({path: added[path] for path in in_pathspecs([*added], repository.root, effect.pathspecs)})
    if isinstance(effect, RemoveWorktrees):
        reasons = {path: why for path, why in reasons.items() if _goes_with_worktree(path, why, effect, repository)}
    lost = [path for path in losses.still_unsaved(reasons, effect, before) if reasons[path] != RESOLVED]
    if lost := without_own(repository.workspace, lost):
        what = HARMS.get(type(effect), "delete the only copy of")
        instead = _way_to_keep(effect, lost, reasons, repository)
        yield Finding(effect, f"{what} {losses.listed(repository.workspace, lost)}", instead=instead)


def _way_to_keep(effect: Discard, lost: list[str], reasons: dict[str, str], repository: Repository) -> str:
    if isinstance(effect, RemoveWorktrees):
        return "Commit the work there first, and move the ignored files that should stay."
    if isinstance(effect, Overwrite):
        return "Move that aside first: the other revision tracks the same name."
    if isinstance(effect, GiveUp) or repository.in_progress("MERGE_HEAD", "REBASE_HEAD"):  # no stash amid conflicts
        return "Copy those files elsewhere first."
    if HIDDEN in reasons.values():
        return "Copy the files marked assume-unchanged first: a stash leaves them out."
    if any(reasons[path] == IGNORED for path in lost):  # a stash would leave those behind
        if isinstance(effect, Clean) and effect.is_side_effect:
            return "Move the ignored files that should stay out of the work tree first: here nothing protects them."
        return "Name the folders to clean, or leave out -x."
    stash = "stash push" if isinstance(effect, DiscardChanges) else "stash push -u"
    return f"{git_at(repository.root, repository.workspace)} {stash}    which keeps a copy."


def _goes_with_worktree(path: str, reason: str, effect: RemoveWorktrees, repository: Repository) -> bool:
    """Whether removing its worktree loses the file."""
    if reason != IGNORED:
        return effect.is_forced
    name = disk.relative(path, next(root for root in effect.names if disk.within(path, root)))
    original = disk.join(disk.parent(repository.common_dir), name)  # a worktree is often given a copy of `.env`
    return name != BOUNDED and not (disk.size(path) <= disk.MAX_READ and is_copy(path, original))


KINDS = "discard"
RULES = [
    Rule(
        id="R11",
        name="discard-work",
        subject="Discarding git work: reset --hard, checkout --, clean, stash drop, branch -D, history rewrites",
        verdict=ASK,
        note="Asks if an only copy would go",
        check=discards,
        why="Git has no other copy of that work.",
        stops=(
            "git clean -fdx",
            "ssh web 'cd app && git reset --hard'",
            ("dirty", "git reset --hard"),
            ("dirty", "git checkout HEAD -- docs"),
            ("dirty", "git show HEAD:README.md > README.md"),
            ("dirty", "git diff --name-only | xargs git restore"),
            ("dirty", "git diff | git apply -R"),
            ("dirty", "git stash && git clean -fd"),
            ("dirty", "git stash && git stash drop"),
            ("dirty", "git stash clear"),
            ("dirty", "git branch | grep exp | xargs git branch -D"),
            ("dirty", "git reflog expire --expire=now --all"),
            ("dirty", "git filter-branch --force"),
            ("main", "git worktree remove .claude/worktrees/task", "cd .claude/worktrees/task; echo A=1 > .env"),
        ),
        passes=(
            "git reset --hard HEAD~1 && git clean -fd",
            ("dirty", "git restore docs/guide.md src/util.py"),
            ("dirty", "git stash && git reset --hard"),
            ("dirty", "git commit -am wip && git checkout ."),
            ("dirty", "git clean -f src"),
            ("main", "git worktree remove {worktree}", "cp .env {worktree}; cd {worktree}; touch .bounded notes.md"),
            ("dirty", "git diff > /tmp/wip.patch && git apply -R /tmp/wip.patch"),
            ("dirty", "git stash apply && git stash drop"),
            ("dirty", "git stash drop", "git stash apply -q"),
            ("dirty", "git branch --merged | grep -v login | xargs git branch -D"),
            (
                "dirty",
                "git branch -D experiment",
                "git reset -q --hard && git switch -q main && git merge -q --squash experiment && git commit -qm squash"
                " && echo more >> src/experiment.py && git commit -qam later",
            ),
        ),
    )
]
