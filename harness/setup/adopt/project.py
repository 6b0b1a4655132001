"""Adopting a project, undoing that, and starting one. Each step can be taken back, so a failure changes nothing."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from harness import UserError
from harness.setup.adopt import additions, removals
from harness.setup.adopt.commit import Change, Edit, bring_in, commit, stage, workbench
from harness.workspace.git_commands import Git, run
from harness.workspace.repository import OPERATIONS, branch_name

BRANCH = "chore/harness-init"
REF = f"refs/heads/{BRANCH}"


@dataclass(frozen=True)
class Start:
    """Where the repository stood before the adoption."""

    head: str  # the commit; empty if there is none yet
    earlier: str  # the commit of our branch, if an earlier adoption left it
    ref: str  # the branch that is checked out; empty for a detached HEAD


@dataclass(frozen=True)
class Procedure:
    edits: Callable[[Git, list[str]], Mapping[str, Edit]]  # it may add notes for the user
    message: str
    nothing_to_do: str


ADOPT = Procedure(additions.for_project, removals.ADOPTED, "Already adopted: nothing to add.")
START = Procedure(additions.for_project, removals.STARTED, ADOPT.nothing_to_do)
UNDO = Procedure(removals.for_project, removals.UNDONE, "Not adopted on this branch: nothing to take out.")


def adopt(folder: Path, merge: bool = True, push: bool = False, procedure: Procedure = ADOPT) -> list[str]:
    """Commit the kit's files in a repository, or their removal, and return the lines to tell the user."""
    git = _open(folder)
    start = Start(git.commit_of("HEAD"), git.commit_of(REF), git.ask("symbolic-ref", "--quiet", "HEAD"))
    merge = merge or start.ref == REF
    if push and "origin" not in git("remote").split():
        raise UserError("--push needs a remote named origin. Add one: git remote add origin <url>")
    notes: list[str] = []
    wanted = procedure.edits(git, notes)
    with ExitStack() as undo:
        changes, new = _make_commit(git, start, wanted, procedure.message, undo)
        if merge:
            changes = bring_in(git, changes, undo)
            _advance_head(git, start, new, undo)
        else:
            changes = [change for change in changes if change.is_committed and new != start.earlier]
        if push:
            notes += _push(git, start.ref if merge and start.ref else REF)
        undo.pop_all()
    if procedure is UNDO and start.earlier and start.ref != REF and new == start.head:
        notes.append(f"To drop the branch that an earlier adoption left: git branch -D {BRANCH}")
    outcome = _outcome(start, new, merge) if changes or new != start.head else procedure.nothing_to_do
    return [*(_describe(change, procedure, git) for change in changes), outcome, *notes]


def _make_commit(
    git: Git, start: Start, wanted: Mapping[str, Edit], message: str, undo: ExitStack
) -> tuple[list[Change], str]:
    """Commit the edits on top of HEAD, and return them with the commit. That is HEAD if git sees no change."""
    with workbench(git, start.head) as bench:
        changes = stage(bench, git, wanted)
        if not any(change.is_committed for change in changes):
            return changes, start.head
        if start.ref != REF:
            _claim_branch(git, start.head, start.earlier, undo)
            bench("symbolic-ref", "HEAD", REF)
        elif not start.head:
            raise UserError(f"The first branch cannot be {BRANCH}. Rename it: git branch -m main")
        new = commit(bench, git, changes, message)
    return changes, new if start.ref == REF else _keep_earlier(git, start.head, start.earlier, new)


def _advance_head(git: Git, start: Start, new: str, undo: ExitStack) -> None:
    """Move HEAD to the new commit, and delete our branch if the user's own now has it."""
    if new == start.head:
        return
    git.move("HEAD", new, start.head)
    undo.callback(git.move, "HEAD", start.head, new)
    if start.ref not in ("", REF):
        git.move(REF, "", new)


def _push(git: Git, ref: str) -> list[str]:
    """Push the branch, if it exists, and return the notes for the user."""
    if not git.commit_of(ref):
        return []
    has_upstream = git.ask("config", f"branch.{branch_name(ref)}.remote")
    push = ["git", "push", *([] if has_upstream else ["--set-upstream"]), "origin", f"{ref}:{ref}"]
    # The user asked for this push, so git may ask them for a password.
    run(push, git.folder, "git push", GIT_TERMINAL_PROMPT=os.environ.get("GIT_TERMINAL_PROMPT", "1"))
    return [f"Pushed {branch_name(ref)} to origin."]


def _outcome(start: Start, new: str, merge: bool) -> str:
    if new == start.head:
        return "There was nothing to commit."
    if not merge:
        return f"The commit is on {BRANCH}. To merge it, run this again without --no-merge."
    return f"Committed on {branch_name(start.ref)}." if start.ref else f"HEAD is detached; {BRANCH} keeps the commit."


def _describe(change: Change, procedure: Procedure, git: Git) -> str:
    if procedure is UNDO:
        is_left = change.after is not None if change.is_committed else (git.root / change.name).exists()
        verb = "trimmed" if is_left else "removed"
    else:
        verb = "added" if change.before is None else "extended"
    ignored = "" if change.is_committed else " (ignored by git, so not committed)"
    return f"  {verb:<8} {change.name}{ignored}"


def _open(folder: Path) -> Git:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Check the name, or start a project there with `harness new`.")
    try:
        root = Path(Git(folder)("rev-parse", "--show-toplevel")).resolve()
    except UserError as error:
        raise UserError(
            f"{folder} is not a usable git repository. If it is none yet, run `git init`.\n{error}"
        ) from None
    if not root.samefile(folder):
        raise UserError(f"{folder} is inside the repository {root}. Adopt that, or run `git init` in the folder.")
    git = Git(root)
    for marker, operation in OPERATIONS.items():
        if git.own_path(marker).exists():
            raise UserError(f"A {operation} is in progress. Finish or abort it first.")
    if git("ls-files", "--unmerged"):
        raise UserError("Some files have unresolved conflicts. Resolve them first.")
    if not (git.ask("var", "GIT_AUTHOR_IDENT") and git.ask("var", "GIT_COMMITTER_IDENT")):
        raise UserError(
            "git has no identity to commit with. Set one:\n"
            '  git config --global user.name "Your Name"\n  git config --global user.email you@example.com'
        )
    return git


def _claim_branch(git: Git, head: str, earlier: str, undo: ExitStack) -> None:
    if f"branch {REF}" in git("worktree", "list", "--porcelain").splitlines():
        raise UserError(f"{BRANCH} is checked out in another worktree. Adopt there, or remove that worktree.")

    def put(target: str) -> None:
        now = git.commit_of(REF)
        if now != target:
            git.move(REF, target, now)

    undo.callback(put, earlier)
    put(head)


def _keep_earlier(git: Git, head: str, earlier: str, new: str) -> str:
    """The commit of an earlier --no-merge is taken as it is. Any other unmerged work on the branch is the user's."""
    if not earlier or (head and git.ask("merge-base", earlier, head) == earlier):
        return new
    if len({git("rev-parse", f"{tip}^{{tree}}", f"{tip}^@") for tip in (earlier, new)}) > 1:
        raise UserError(
            f"The branch {BRANCH} exists and holds other unmerged work. Merge it, or move it aside:\n"
            f"  git -C {shlex.quote(str(git.root))} branch -m {BRANCH} {BRANCH}-old"
        )
    git.move(REF, earlier, new)
    return earlier


def new(folder: Path, url: str = "") -> list[str]:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not an empty folder. For an existing project, use `harness adopt`.")
    if url and not re.fullmatch(r"[^-\s]\S*:\S+|\.{0,2}/.+", url):
        raise UserError(f"{url!r} is not a git URL. Write it like git@example.com:owner/name.git.")
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    with ExitStack() as undo:
        undo.callback(_take_back, folder, created)
        folder.mkdir(parents=True, exist_ok=True)
        git = Git(folder)
        git("init", "--quiet")
        git("symbolic-ref", "HEAD", "refs/heads/main")
        if url:
            git("remote", "add", "origin", url)
        lines = adopt(folder, procedure=START)
        undo.pop_all()
    if url:
        lines.append(f"origin is {url}. To publish: git -C {shlex.quote(str(folder))} push -u origin main")
    return lines


def _take_back(folder: Path, created: list[Path]) -> None:
    shutil.rmtree(folder / ".git", ignore_errors=True)
    for path in created:
        with suppress(OSError):
            path.rmdir()
