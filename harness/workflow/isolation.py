"""Where work goes on: on a new branch in place, or in a worktree if the checkout is taken or the user asks."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.base.store import SANDBOX_VARIABLE, Store, digest
from harness.guard.overrides.trunk import takes_no_changes
from harness.plans.active import active_plan
from harness.text.counts import first_few
from harness.text.display import markdown_code, printable
from harness.workflow import presence, worktrees
from harness.workflow.prompts import cleaned, code, joined, quoted
from harness.workflow.worktree_setup import NAMED, setup_command
from harness.workspace import git_commands
from harness.workspace.branches import HEADS, bases, trunk
from harness.workspace.history import is_merged
from harness.workspace.merged import landed
from harness.workspace.projects import data_folder
from harness.workspace.repository import Repository
from harness.workspace.status import read_status

# A new branch in place, an earlier one in place, a new worktree, an earlier one, no move, and a question.
BRANCH, SWITCH, CREATE, REUSE, STAY, ASK = "branch", "switch", "create", "reuse", "stay", "ask"
ISOLATE, WORKTREE = "isolate", "worktree"  # with STAY, the answers that the user can give
OWN_BRANCH = "this work already has its branch"


class Decision(NamedTuple):
    action: str
    reason: str
    root: str  # where the work goes on
    protected: bool = False  # whether that place takes no changes
    note: str = ""
    branch: str = ""  # the one that the work moves to
    setup: str = ""  # the command that readies a new worktree


class Isolation:
    """`goal` is the text of the goal that is open on this branch. A topic other than that is new work."""

    def __init__(self, repository: Repository, goal: str = "") -> None:
        self.repository, self.workspace = repository, repository.workspace
        self.checkout = repository.checkout()
        self.store = Store(self.workspace.home)
        self.goal = "" if self.checkout.is_protected else goal
        self.earlier = self.store.record(self._path(self.checkout.branch))  # what was last started from this branch
        self.origin = self.store.record(self._path(self.checkout.branch, ".origin"))  # if isolation made this branch
        self.is_linked = repository.git_dir != repository.common_dir

    def _path(self, branch: str, kind: str = "") -> str:
        return f"{data_folder(self.workspace, self.repository.root)}/isolation/{digest(branch)}{kind}.json"

    def _open_plan(self) -> str:
        plan = active_plan(self.workspace, self.repository.root)
        return digest(disk.read_text(plan.path)) if plan and plan.open_tasks() else ""

    def _is_earlier_work(self, topic: str) -> bool:
        """Whether this is what was last started from here: neither the topic nor the plan has changed since."""
        if self.earlier.get("apart"):
            return bool(topic) and topic == self.earlier.get("topic")
        return topic in ("", self.earlier.get("topic")) and self._open_plan() in ("", self.earlier.get("plan"))

    def earlier_worktree(self, topic: str = "") -> str:
        """The worktree that was made from this branch for the same work."""
        path = str(self.earlier.get("worktree", ""))
        return path if path and disk.kind(path + "/.git") and self._is_earlier_work(topic) else ""

    def _earlier_branch(self, topic: str) -> str:
        """The branch that was made in place for the same work, if that is unfinished and checked out nowhere."""
        branch = str(self.earlier.get("branch", ""))
        if not branch or not self.repository.has_ref(HEADS + branch) or not self._is_earlier_work(topic):
            return ""
        if any(tree.ref == HEADS + branch for tree in git_commands.worktrees(self.repository)):
            return ""
        if self.repository.commit(HEADS + branch) == self.repository.commit("HEAD") == self.earlier.get("start"):
            return branch
        return "" if is_merged(self.repository, HEADS + branch, HEADS + self.checkout.branch) else branch

    def _is_merged(self, path: str) -> bool:
        """Whether that worktree has had commits, this branch has them all, and nothing is left uncommitted there."""
        tree = self.workspace.repository(path)
        if not tree or self.earlier.get("start") in (None, tree.line("rev-parse", "HEAD")):
            return False
        theirs, ours = HEADS + tree.checkout().branch, HEADS + self.checkout.branch
        return bool(landed(self.repository, {theirs: [ours, *bases(self.repository)]})) and read_status(tree) == []

    def _is_another_goals(self, topic: str) -> bool:
        return bool(self.goal) and topic not in ("", self.goal)

    def _is_spent(self, topic: str) -> bool:
        """Whether new work starts on a branch that isolation made, and that has been merged since."""
        if self.goal or not topic or self.origin.get("start") in (None, self.repository.commit("HEAD")):
            return False
        return bool(landed(self.repository, {HEADS + self.checkout.branch: bases(self.repository)}))

    def _is_own_branch(self, topic: str) -> bool:
        if self.checkout.is_protected or self._is_another_goals(topic) or self._is_spent(topic):
            return False
        return bool(self.goal) or self.is_linked or (bool(self.origin) and topic in ("", self.origin.get("topic")))

    def _base(self, topic: str) -> str:
        """Where work starts that must not build on this branch. Empty for work that goes on from HEAD."""
        if not self._is_another_goals(topic) and not self._is_spent(topic):
            return ""
        parent = HEADS + str(self.origin.get("parent"))
        return parent if parent in bases(self.repository)[1:] else trunk(self.repository)

    def _why_taken(self, topic: str) -> str:
        """Why this checkout cannot change its branch; empty if it can."""
        if self._is_another_goals(topic):
            return "another goal has this checkout"
        if self.repository.unfinished_operation():
            return "a merge, a rebase or the like is under way in this checkout"
        if any(not change.is_untracked for change in worktrees.other_changes(self.repository)):
            return "this checkout has uncommitted changes"
        if presence.has_another_session(self.workspace, self.repository.root):
            return "another session is open in this checkout"
        return ""

    def _here(self, action: str, reason: str) -> Decision:
        return Decision(action, reason, self.repository.root, takes_no_changes(self.repository))

    def decide(self, topic: str = "", answer: str | None = None) -> Decision:
        """Decide where the work goes on, and change nothing. `answer` is what the user said, if anything."""
        key = "branchIsolation." + ("mainBranch" if self.checkout.is_protected else "featureBranch")
        policy = WORKTREE if answer == WORKTREE else self.workspace.config(self.repository.root).text(key)
        reason = "--worktree asks for one" if answer == WORKTREE else f"{key} is {policy}"
        if not self.checkout.revision:
            return self._here(STAY, "there is no commit yet to branch from")
        if policy == "skip":
            return self._here(STAY, reason)
        if policy == ASK and self._is_declined(topic, answer):
            return self._here(STAY, OWN_BRANCH if self._is_own_branch(topic) else f"{reason}, and the answer was no")
        if (path := self.earlier_worktree(topic)) and not self._is_merged(path):
            return Decision(REUSE, "this work already has a worktree", path)
        if self._is_own_branch(topic) and (answer != WORKTREE or self.is_linked):
            return self._here(STAY, OWN_BRANCH)
        return self._somewhere_new(topic, answer, policy, reason)

    def _is_declined(self, topic: str, answer: str | None) -> bool:
        """Whether the user has chosen to stay: now, or earlier on this branch and not for another goal."""
        return answer == STAY if answer else bool(self.earlier.get("stay")) and not self._is_another_goals(topic)

    def _somewhere_new(self, topic: str, answer: str | None, policy: str, reason: str) -> Decision:
        if policy == ASK and not answer and not self._base(topic):
            return self._here(ASK, reason)
        need = "" if answer == STAY else reason if policy == WORKTREE else self._why_taken(topic)
        if need and self._is_sandboxed():
            return self._here(STAY, f"{need}, but Claude Code's sandbox lets no command make a worktree")
        if need:
            return self._here(CREATE, need)
        earlier = self._earlier_branch(topic)
        return Decision(SWITCH if earlier else BRANCH, reason, self.repository.root, branch=earlier)

    def _is_sandboxed(self) -> bool:
        """Whether the sandbox has closed git's list of worktrees."""
        listing = self.repository.common_dir + "/worktrees"
        return SANDBOX_VARIABLE in self.workspace.env and bool(disk.kind(listing)) and not os.access(listing, os.W_OK)

    def run(self, topic: str = "", answer: str | None = None, ask: Callable[[], str] | None = None) -> Decision:
        topic = cleaned(self.workspace, topic)  # it names a branch, and is stored
        decision = self.decide(topic, answer)
        if decision.action == ASK and ask:
            answer = ask()
            decision = self.decide(topic, answer)
        folder = data_folder(self.workspace, self.repository.root, create=True)
        try:
            if decision.action in (BRANCH, CREATE):
                decision = self._start(decision, topic)
            elif decision.action == SWITCH:
                git_commands.Git(self.repository.root)("switch", "-q", decision.branch)
            elif decision.action == STAY and answer == STAY:
                self._write(self._path(self.checkout.branch), {"stay": True})
        except UserError as error:
            decision = decision._replace(action="failed", note=str(error))
            raise
        finally:
            entry = {"time": int(time.time()), **decision._asdict(), "branch": self.checkout.branch}
            self.store.log(f"{folder}/isolation.jsonl", json.dumps({**entry, "to": decision.branch}))
        presence.move(self.workspace, decision.root)
        return decision

    def _start(self, decision: Decision, topic: str) -> Decision:
        """Make the branch or the worktree, and record it."""
        (name, branch), base = worktrees.free_names(self.repository, topic), self._base(topic)
        start = self.repository.commit(base or "HEAD")
        record = {"topic": topic, "plan": self._open_plan(), "start": start, "apart": bool(base)}
        if decision.action == CREATE:
            root, note = worktrees.create(self.repository, name, branch, base)
            tree = self.workspace.repository(root)
            setup = setup_command(self.repository, tree.waiting()) if tree else ""
            decision, place = Decision(CREATE, decision.reason, root, False, note, branch, setup), {"worktree": root}
        else:
            note = self._about_files_found()
            git_commands.Git(self.repository.root)("switch", "-q", "--no-track", "-c", branch, base or "HEAD")
            decision, place = decision._replace(note=note, branch=branch), {"branch": branch}
        parent = self.origin.get("parent", "") if base else self.checkout.branch
        self._write(self._path(self.checkout.branch), {**record, **place, "stay": base and self.earlier.get("stay")})
        self._write(self._path(branch, ".origin"), {"topic": topic, "start": start, "parent": parent})
        self._write(self._path(branch), {})  # an earlier branch of that name may have left one
        return decision

    def _about_files_found(self) -> str:
        names = [change.name for change in worktrees.other_changes(self.repository) if change.is_untracked]
        return (
            f"Untracked before this work began, so commit none of them by accident: {first_few(names, NAMED)}."
            if names
            else ""
        )

    def _write(self, path: str, record: Mapping[str, object]) -> None:
        self.store.write(path, json.dumps(record).encode())


def directions(decision: Decision) -> str:
    """What the agent needs to know of the decision. Nothing, if the work simply goes on where it is."""
    note = decision.note and quoted(decision.note)
    if decision.action in (BRANCH, SWITCH):
        which = "the new branch" if decision.action == BRANCH else "this work's branch"
        return joined(f"Isolation: this checkout is now on {which} {markdown_code(decision.branch)}.", note)
    if decision.action == REUSE:
        return f"Isolation: go back, since {decision.reason}.\n{move_to(decision.root)}"
    if decision.action == CREATE:
        made = f"Isolation: made a worktree on {markdown_code(decision.branch)}, since {decision.reason}."
        return joined(f"{made}\n{move_to(decision.root)}", _set_up(decision.setup), note)
    if decision.protected:
        return (
            f"Isolation: none, since {decision.reason}. guard-main still denies changes on this branch."
            " First run `git switch -c feat/<topic>`."
        )
    return "" if decision.reason == OWN_BRANCH else f"Isolation: none, since {decision.reason}."


def _set_up(command: str) -> str:
    if not command:
        return ""
    text = f"Then set it up, or its tests would run the old checkout's code: {markdown_code(command)}"
    return text + (
        "\nTest with that `.venv/bin/python`, install there whatever it lacks, and do not commit `.venv`."
        if " venv " in command
        else ""
    )


def move_to(root: str) -> str:
    """Tell the agent to move to `root`, since a command cannot move the session that ran it."""
    return (
        f"Your shell is still in the old checkout. First run, as a command of its own: {code('cd', root)}\n"
        f"From then on every file path, a subagent's too, is absolute and under {printable(root)}/. If the shell falls"
        " back to the old checkout, put that `cd` and `&&` before each command."
    )


def question(decision: Decision, yes: str, no: str) -> str:
    return (
        f'Nothing has started, since {decision.reason}. Ask the user: "Do this on a new branch, or stay on this'
        f' one?"\n- For a new branch: {yes}\n- To stay: {no}'
    )
