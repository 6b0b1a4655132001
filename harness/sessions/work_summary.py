"""The thread of the work, picked up as the conversation streams by."""

from __future__ import annotations

import os
import re
from typing import Any

from harness import LimitError
from harness.base import disk
from harness.clients.transcript import ApprovedPlan, Call, Prompt, Task
from harness.guard.effects.model import UNKNOWN
from harness.guard.runs.command_line import SET_UP, Step, steps_of
from harness.sessions.clipping import clip, outline
from harness.sessions.requests import KEPT_RULES, Requests, add
from harness.sessions.save_store import ID, Save, SaveStore
from harness.sessions.test_runs import TestRuns
from harness.workspace.commit_reports import reported_commits
from harness.workspace.redactor import Redactor

CLOSED = ("completed", "deleted", "cancelled")
IN_PROGRESS = " (in progress)"
SUBSTANTIAL = 280  # characters in a reply that says more than what the agent does next
FRESH = 5  # calls, after which a short remark no longer tells what the agent is at
RESTORES = re.compile(r"harness\b.* (?:session +restore|resume)\b")
RESTORED_ID = re.compile(rf'(?:^# Hand-over |"id": ")({ID.pattern})', re.MULTILINE)


def _commits_in(step: Step) -> str:
    """The folder in which the step may commit; empty if nothing says that it does."""
    if step.words != [UNKNOWN] and (step.program in SET_UP or "commit" not in " ".join(step.words)):
        return ""
    moved = step.words[2:3] if step.program == "git" and step.words[1:2] == ["-C"] else []
    return os.path.normpath(os.path.join(step.folder, *moved))


class WorkSummary:
    """All text that it is given has been redacted, but for the inputs of calls."""

    def __init__(self, saves: SaveStore, session: str, root: str, redactor: Redactor) -> None:
        self.saves, self.session, self.root, self.redactor = saves, session, root, redactor
        self.requests, self.tests = Requests(), TestRuns(redactor)
        self.plan = self.plan_title = self.plan_state = ""
        self.tasks_since_plan = self.calls_since_words = 0
        self.last_reply = self.last_words = ""
        self.reply_is_older = False  # than the task
        self.is_answered = False  # the agent had the last word
        self.tasks: dict[str, Task] = {}
        self.files: dict[str, None] = {}
        self.commits: list[str] = []
        self.is_committed = False  # no edit and no new task came after the last commit
        self.has_user = False

    def hear(self, prompt: Prompt, text: str) -> None:
        self.has_user = True
        if self.requests.hear(prompt, text, self.last_words if self.is_answered else ""):
            self.tasks_since_plan += 1
            self.is_committed = False
            self.reply_is_older, self.last_words = True, ""
        if prompt.kind != "command" or text == self.requests.task:
            self.is_answered = False

    def approve(self, plan: ApprovedPlan) -> None:
        self.has_user, self.is_answered = True, False
        self._take_plan(plan, "approved")
        self.requests.begin("")
        self.last_reply = self.last_words = ""  # the plan sums them up

    def reply(self, text: str) -> None:
        self.last_words, self.is_answered = text.strip(), True
        self.calls_since_words = 0
        if len(text) >= SUBSTANTIAL:
            self.last_reply, self.reply_is_older = clip(self.last_words, 1200), False

    def see(self, call: Call, result: str) -> None:
        ran_tests = self.tests.see(call, result)
        if not call.at.in_subagent:
            self.is_answered = False
            self.calls_since_words += 1
        if ran_tests or self.calls_since_words > FRESH:  # "one test still fails" may no longer be so
            self.last_words = ""
        if call.proposed_plan and self.plan_state != "approved":
            self._take_plan(ApprovedPlan(call.at, self.redactor.text(call.proposed_plan)), "proposed")
        if call.outcome == "ok":
            self._follow(call, result)

    def _follow(self, call: Call, result: str) -> None:
        if call.is_edit and call.path:
            self._touch(call.path)
        elif call.is_shell:
            self._follow_commits(call, result)
            self._follow_restores(call.command, result)
        elif not call.at.in_subagent:
            self._follow_tasks(call)

    def fields(self) -> dict[str, Any]:
        """Its share of a `Save`."""
        requests = self.requests
        remaining = [task for task in self.tasks.values() if task.status not in CLOSED]
        last_words = clip(self.last_words, 300) if len(self.last_words) < SUBSTANTIAL else ""
        return {
            "goal": requests.goal,
            "task": requests.task,
            "instructions": requests.instructions,
            "follow_ups": requests.follow_ups,
            "standing": requests.standing,
            "plan_title": self.plan_title,
            "plan_state": self.plan_state,
            "plan_outline": self._plan_outline(),
            "todos": [task.title + (IN_PROGRESS if task.status == "in_progress" else "") for task in remaining],
            "todos_done": len(self.tasks) - len(remaining),
            "files": list(self.files)[::-1],
            "commits": self.commits,
            "last_test": self.tests.in_words(),
            "last_reply": self.last_reply,
            "reply_is_older": self.reply_is_older,
            "last_words": last_words,
            "is_answered": self.is_answered,
            "is_committed": self.is_committed,
        }

    def _take_plan(self, plan: ApprovedPlan, state: str) -> None:
        self.plan, self.plan_state, self.tasks_since_plan = plan.text, state, 0
        self.is_committed = False
        title, rest = plan.title, plan.text.partition(plan.title)[2].strip()
        if " " not in title and rest:  # such as "Context", which heads a section and not the plan
            title += ": " + rest.partition("\n")[0].lstrip("# ")
        self.plan_title = clip(title, 200)

    def _plan_outline(self) -> str:
        """Less of it once the user has moved on."""
        first, _, rest = self.plan.partition("\n")
        body = rest if first.lstrip("# ").strip() == self.plan_title else self.plan
        return outline(body, 2500 if self.tasks_since_plan < 2 else 700)

    def _touch(self, path: str) -> None:
        root = self.root
        if not disk.below(path, root) and disk.name(disk.parent(path)) == "plans":  # plan mode's own file
            return
        name = self.redactor.text(disk.relative(path, root) if disk.below(path, root) else path)
        self.files.pop(name, None)
        self.files[name] = None
        self.tests.is_stale, self.is_committed = True, False

    def _follow_commits(self, call: Call, result: str) -> None:
        if (found := reported_commits(call.command, result)) and self._may_commit_here(call):
            kept = self.commits[:-1] if "--amend" in call.command else self.commits
            self.commits = add(kept, *(f"{commit} {clip(subject, 100)}" for commit, subject in found))
            self.is_committed = True

    def _may_commit_here(self, call: Call) -> bool:
        """False where the commit is that of a scratch repository, or of a script that sets up a fixture."""
        start = call.at.cwd or self.root
        try:
            folders = [_commits_in(step) for step in steps_of(call.command, start, {"HOME": UNKNOWN})]
        except LimitError:
            return True
        return any(
            UNKNOWN in folder or disk.within(folder, start) or disk.within(folder, self.root)
            for folder in folders
            if folder
        )

    def _follow_restores(self, command: str, result: str) -> None:
        if RESTORES.search(command[:2000]) and (restored := RESTORED_ID.search(result)):
            source = self.saves.load(restored[1])
            if source and source.session == self.session:
                return
            # Once clean-up has removed it, this session's last save still has what came from it.
            if source := source or self.saves.latest_of(self.session):
                self._carry_on_from(source)

    def _carry_on_from(self, save: Save) -> None:
        """Take over a restored save. What the user said before it, such as "pick that up", follows its task."""
        requests = self.requests
        said = [text for text in (requests.task, *requests.follow_ups) if text and text != save.task]
        requests.begin(save.task)
        self.is_committed = False
        requests.goal, requests.instructions = save.goal, list(save.instructions)
        requests.follow_ups = add(list(save.follow_ups), *said)
        requests.has_task = bool(save.task or save.plan_title)
        requests.standing = add(list(save.standing), *requests.standing, limit=KEPT_RULES)
        if save.note:
            requests.standing = add(requests.standing, f"Noted on an earlier save: {save.note}", limit=KEPT_RULES)
        if save.plan_title:
            self.plan, self.plan_title, self.plan_state = self.saves.plan_of(save), save.plan_title, save.plan_state
            self.tasks_since_plan = 0
        self.tasks = {f"restored {title}": Task("", title, "pending") for title in save.todos}
        self.files = {**dict.fromkeys(save.files[::-1]), **self.files}
        self.commits = add(list(save.commits), *self.commits)
        self.tests.restore(save.last_test)
        self.last_reply, self.reply_is_older = save.last_reply, save.reply_is_older

    def _follow_tasks(self, call: Call) -> None:
        if (tasks := call.task_list) is not None:
            self.tasks = {}
            for task in tasks:
                self._update(task)
        elif new := call.new_task:
            # The session's own list replaces a restored one, whose tasks have no id.
            self.tasks = {key: task for key, task in self.tasks.items() if task.id}
            self._update(new._replace(id=new.id or str(len(self.tasks) + 1)))
        elif (changed := call.changed_task) and changed.id in self.tasks:
            self._update(changed)

    def _update(self, given: Task) -> None:
        old = self.tasks.get(given.id, Task(given.id, "", "pending"))
        title = clip(self.redactor.text(given.title), 200) if given.title else old.title
        self.tasks[given.id] = Task(given.id, title, given.status or old.status)
