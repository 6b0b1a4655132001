"""R11: git commands that throw work away."""

from __future__ import annotations

import shlex

from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Git
from harness.guard.rules.losses import discarded_files, in_reviewed_script, listed, still_unsaved
from harness.guard.rules.model import ASK, Finding, Rule
from harness.plans.branch import BOUNDED
from harness.workspace import branches, history
from harness.workspace.only_copy import HIDDEN, IGNORED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.model import Effect
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository


def discards(effects: list[Effect], workspace: Workspace) -> Iterator[Finding]:
    earlier: list[Git] = []
    for effect in effects:
        if not isinstance(effect, Git):
            continue
        checkout = effect.checkout
        if effect.kind != "discard":
            earlier.append(effect)
        elif any(UNKNOWN in target for target in effect.targets) and checkout:
            if not workspace.is_scratch(checkout.root) and not in_reviewed_script(effect, effects, workspace):
                yield Finding(effect, f"remove a {effect.verb} that cannot be worked out", instead="Name it.")
        elif not checkout:
            if (effect.site.host or UNKNOWN in effect.site.cwd) and not in_reviewed_script(effect, effects, workspace):
                place = f"on {effect.site.host}" if effect.site.host else "in a folder"
                yield Finding(effect, f"discard work {place} that the guard cannot see")
        elif (
            checkout.repository
            and checkout.root == checkout.repository.root
            and not workspace.is_scratch(checkout.root)
        ):
            before = [each for each in earlier if each.checkout and each.checkout.root == checkout.root]
            yield from _losses(effect, checkout.repository, before)


def _losses(effect: Git, repository: Repository, before: list[Git]) -> Iterator[Finding]:
    check = {"branch": _branches, "stash": _stashes, "history": _commits, "unreachable": _commits}
    yield from check.get(effect.verb, _files)(effect, repository, before)


def _counted(commits: int) -> str:
    return f"{commits} commit{'s' * (commits > 1)}"


def _branches(effect: Git, repository: Repository, before: list[Git]) -> Iterator[Finding]:
    kept = {name for each in before if each.verb in ("merge", "push", "keep") for name in each.targets}
    for branch in effect.targets:
        count = 0 if branch in kept else history.own_commits(repository, branch, effect.targets)
        bases = [base for base in branches.bases(repository) if base != f"refs/heads/{branch}"] if count else []
        if count and not any(history.is_merged(repository, f"refs/heads/{branch}", base) for base in bases):
            what = f"delete {branch}, with {_counted(count)} that no other branch has"
            yield Finding(effect, what, instead="Merge or push the branch first, or leave it.")


def _stashes(effect: Git, repository: Repository, before: list[Git]) -> Iterator[Finding]:
    workspace = repository.workspace
    done = {each.verb for each in before if each.kind == "stash" and effect.targets}
    if "apply" in done:
        return
    if "push" in done:  # the stash that goes is the one just made
        changes = Git("discard", "changes", effect.checkout, ["."], ("index",))
        yield from [Finding(effect, found.what) for found in _files(changes, repository, [])]
        return
    for stash in effect.targets or history.stashes(repository):
        names = history.stash_only_files(repository, stash)
        if names:
            what = f"drop {stash}, the only copy of changes to {listed(workspace, names)}"
            show = f"git -C {workspace.quote(repository.root)} stash show -p {shlex.quote(stash)}"
            yield Finding(effect, what, instead=f"{show}    to see what it holds, or leave it.")


def _commits(effect: Git, repository: Repository, before: list[Git]) -> Iterator[Finding]:
    if effect.verb == "history":
        chosen, what = "--branches --not --remotes", "rewrite {} that no remote has"
    else:
        chosen, what = "--reflog --not --branches --remotes --tags", "destroy {} that only the reflog or a stash has"
    count = int(repository.line("rev-list", "--count", *chosen.split()) or 0)
    if count:
        yield Finding(effect, what.format(_counted(count)), instead="Push or branch what should stay first.")


def _files(effect: Git, repository: Repository, before: list[Git]) -> Iterator[Finding]:
    workspace = repository.workspace
    reasons = discarded_files(effect, repository)
    if effect.verb == "worktree":
        reasons = {path: why for path, why in reasons.items() if _goes_with_worktree(path, why, effect, repository)}
    lost = still_unsaved(reasons, effect, list(before))
    if not lost:
        return
    if effect.verb == "worktree":
        instead = "Commit the work there first, and move the ignored files that should stay."
    elif HIDDEN in reasons.values():
        instead = "Copy the files marked assume-unchanged first: a stash leaves them out."
    elif any(reasons[path] == IGNORED for path in lost):  # a stash would leave those behind
        instead = "Name the folders to clean, or leave out -x."
    else:
        push = f"git -C {workspace.quote(repository.root)} stash push{' -u' * (effect.verb != 'changes')}"
        instead = f"{push}    which keeps a copy."
    what = "discard unsaved changes to" if effect.verb == "changes" else "delete the only copy of"
    yield Finding(effect, f"{what} {listed(workspace, lost)}", instead=instead)


def _goes_with_worktree(path: str, reason: str, effect: Git, repository: Repository) -> bool:
    """Whether removing its worktree loses the file. Unforced, git refuses to lose any but an ignored one."""
    if reason != IGNORED:
        return "refusable" not in effect.flags
    name = disk.relative(path, next(root for root in effect.targets if disk.within(path, root)))
    original = disk.join(disk.parent(repository.common_dir), name)  # a worktree is often given a copy of `.env`
    is_alike = disk.kind(original) and disk.size(original) == disk.size(path) <= disk.MAX_READ
    return name != BOUNDED and not (is_alike and disk.read_bytes(original) == disk.read_bytes(path))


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
