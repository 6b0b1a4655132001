"""Closing a goal. Once it is merged, its branch and worktree go too, unless something would be lost with them."""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.plans.branch import BOUNDED
from harness.plans.search import OTHER_BASES
from harness.text.counts import first_few
from harness.text.display import printable
from harness.workflow.bounded import unmark
from harness.workflow.goals import progress
from harness.workflow.goals.progress import MERGED, Progress
from harness.workflow.goals.records import Goal
from harness.workflow.presence import has_another_session
from harness.workflow.prompts import code
from harness.workflow.worktrees import FOLDER
from harness.workspace.branches import HEADS, bases, split
from harness.workspace.git_commands import Git, fetch, worktrees
from harness.workspace.litter import cleaning
from harness.workspace.redactor import redactor_for
from harness.workspace.repository import Repository
from harness.workspace.status import read_status
from harness.workspace.unsaved import unsaved_files

FETCH_SECONDS = 30


def chosen(repository: Repository, query: str) -> Goal:
    """With no query, the merged goal or this work tree's. If those differ, the user has to say."""
    if query:
        return progress.only(progress.find(repository, query)).goal
    unclosed = [now for now in progress.survey(repository) if now.is_open or now.stage == MERGED]
    if not unclosed:
        raise UserError(f"No goal is left to close. See them all: {repository.workspace.cli} goal --all")
    likely = [now for now in unclosed if now.stage == MERGED or now.root == repository.root]
    return progress.only(likely or unclosed).goal


def close(repository: Repository, goal: Goal) -> tuple[Progress, list[str]]:
    """Returns the closed goal, and a line for each thing that was cleared or kept."""
    now = progress.set_closed(repository, goal, True)
    if not _is_its_own_branch(repository, goal):
        return now, []
    clearing = _Clearing(repository, goal)
    try:
        clearing.run()
    except UserError as error:
        again = code(f"{repository.workspace.cli} goal --close", goal.name)
        reason = redactor_for(repository.workspace).text(str(error))
        clearing.said.append(f"The branch {goal.branch} stays. {reason}\nOnce that has changed, {again} clears it.")
    return now, clearing.said


def _is_its_own_branch(repository: Repository, goal: Goal) -> bool:
    is_long_lived = repository.protects(goal.branch) or goal.branch in OTHER_BASES
    return repository.has_ref(HEADS + goal.branch) and not is_long_lived


class _Clearing:
    def __init__(self, repository: Repository, goal: Goal) -> None:
        self.repository, self.workspace, self.goal = repository, repository.workspace, goal
        self.home = self.workspace.real(worktrees(repository)[0].path)  # outlasts any worktree
        self.said: list[str] = []

    def run(self) -> None:
        branch = self.goal.branch
        base = self.goal.merged_into(self.repository.waiting()) or self._merged_on_a_remote()
        if not base:
            raise UserError("It is not merged.")
        if any(now.is_open and now.goal.branch == branch for now in progress.survey(self.repository)):
            raise UserError("Another goal is open on it.")
        commit = self.repository.commit(HEADS + branch)
        place = progress.work_tree(self.repository, self.goal) or self._left_on_a_base()
        if place and f"/{FOLDER}/" in place.root and place.git_dir != place.common_dir:
            self._remove(place)
        elif place:
            self._leave(place, base)
        self._catch_up(base)
        if disk.kind(self.goal.root):
            unmark(self.goal.root, branch)
        Git(self.home)("branch", "-D", "--", branch)  # -d knows no squash
        self.said.append(f"Deleted the branch {branch}, which was at {commit[:12]}.")

    def _merged_on_a_remote(self) -> str:
        """A pull request is merged elsewhere, and this clone may not have heard of it."""
        remote_bases = [(ref, *split(self.repository, ref)) for ref in bases(self.repository)]
        for ref, remote, name in remote_bases:
            if remote not in self.repository.remotes():
                continue
            try:
                fetch(self.home, remote, f"+{HEADS}{name}:{ref}", seconds=FETCH_SECONDS)
            except UserError as error:
                self.said.append(redactor_for(self.workspace).line(str(error)))
                continue
            if base := self.goal.merged_into(self.repository.waiting()):
                return base
        return ""

    def _left_on_a_base(self) -> Repository | None:
        """The goal's worktree, if the merge was made in it."""
        place = self.workspace.repository(self.goal.root)
        is_ours = f"/{FOLDER}/" in self.goal.root and place and place.root == self.goal.root
        return place if place and is_ours and place.protects(place.checkout().branch) else None

    def _remove(self, place: Repository) -> None:
        if has_another_session(self.workspace, place.root):
            raise UserError(f"Another session was at work in its worktree {place.root} in the last half hour. End it.")
        if unsaved := unsaved_files(self.repository, place.root, BOUNDED):
            names = first_few([disk.relative(path, place.root) for path in unsaved])
            raise UserError(f"Its worktree {place.root} holds what is saved nowhere else: {names}.")
        if clean := cleaning(place):
            Git(place.root)(*clean)
        Git(self.home)("worktree", "remove", place.root)
        self.said.append(f"Removed the worktree {printable(place.root)}.")
        if place.root == self.repository.root:
            self.said.append(f"Your shell was in it. Run: {code('cd', self.home)}")

    def _leave(self, place: Repository, base: str) -> None:
        if read_status(place.waiting(), untracked="no"):
            raise UserError(f"{place.root} has uncommitted changes on it.")
        name = split(place, base)[1]
        Git(place.root)("switch", "--quiet", "--no-overwrite-ignore", "--", name)
        self.said.append(f"Switched to {name}.")

    def _catch_up(self, base: str) -> None:
        """Bring a checkout of the base up to a merge made on the remote, so that the next goal builds on it."""
        remote, name = split(self.repository, base)
        home = self.workspace.repository(self.home)
        for tree in worktrees(home.waiting()) if home and remote else ():
            if tree.ref == HEADS + name:
                try:
                    Git(tree.path)("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", base)
                except UserError:
                    self.said.append(f"{name} could not be fast-forwarded to {remote}/{name}, which has the merge.")
