"""The review of a branch or of some of its tasks: what it covers, its rounds and its verdict."""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.guard.overrides.trunk import takes_no_changes
from harness.plans.active import active_plan
from harness.plans.branch import is_bounded
from harness.plans.markers import BLOCKED, DONE, DROPPED, WIP
from harness.plans.model import Plan, Task
from harness.plans.parser import parse
from harness.workflow import changes, evidence
from harness.workflow.evidence.tree import tree_of
from harness.workflow.prompts import plan_at, start_reviewer, steps
from harness.workflow.states import update_all
from harness.workflow.verdicts import (
    APPROVE,
    LONGEST_NOTES,
    REQUEST_CHANGES,
    Verdict,
    Verdicts,
    asks_for_changes,
)
from harness.workspace.branches import fork_point
from harness.workspace.redactor import redactor_for
from harness.workspace.repository import Repository


class Review:
    """`wanted` names tasks. Empty or `all`, it means the whole branch with the tasks that were started on it."""

    def __init__(self, repository: Repository, wanted: str = "", named_base: str = "") -> None:
        self.repository, self.named_base = repository, named_base
        self.workspace, self.root = repository.workspace, repository.root
        config = self.workspace.config(self.root)
        self.strict, self.limit = config.flag("review.strict_mode"), config.number("review.max_review_rounds")
        self.wanted = "" if wanted.strip().lower() == "all" else wanted.strip()
        self.plan = (plan_at if self.wanted else active_plan)(self.workspace, self.root)
        self.verdicts = Verdicts(repository, self.plan)
        self.tasks = self._covered(self.plan) if self.plan else []
        # What gets the verdict. None is the branch.
        self.subjects: list[Task | None] = [*self.tasks] if self.wanted else [*self.tasks, None]

    def _covered(self, plan: Plan) -> list[Task]:
        if not self.wanted:
            started = self._started(plan)
            return self._unapproved(started) or started
        named = plan.select(self.wanted)
        return [task for task in named if task.state not in (BLOCKED, DROPPED)] or named

    def _started(self, plan: Plan) -> list[Task]:
        """The tasks in progress, and those done on this branch. A small change takes over none from its base."""
        base = fork_point(self.repository.waiting(), self.named_base)
        text = base and self.repository.stored_text(f"{base}:{disk.relative(plan.path, self.root)}")
        before = {(task.id, task.title): task.state for task in parse(text or "", plan.path).tasks}
        inherited = (DONE, WIP) if is_bounded(self.repository.checkout()) else (DONE,)
        return [
            task
            for task in plan.tasks
            if task.state in (WIP, DONE)
            and not (task.state in inherited and before.get((task.id, task.title)) == task.state)
        ]

    def _unapproved(self, tasks: list[Task]) -> list[Task]:
        return [task for task in tasks if not task.finished or self.verdicts.of(task).verdict != APPROVE]

    @property
    def name(self) -> str:
        ids = ", ".join(task.id for task in self.tasks)
        tasks = f"task {ids}" if len(self.tasks) == 1 else f"tasks {ids}"
        return tasks if self.wanted else f"the branch, with {tasks}" if ids else "the branch"

    @property
    def round(self) -> int:
        """A round counts when its verdict is recorded, so printing the brief again costs none."""
        return 1 + max(len(self.verdicts.of(subject).refusals) for subject in self.subjects)

    def reset(self) -> None:
        for subject in self.subjects:
            self.verdicts.save(subject, self.verdicts.of(subject)._replace(refusals=()))

    def _out_of_rounds(self) -> str:
        if not self.limit or self.round <= self.limit:
            return ""
        return (
            f"No approval for {self.name} after {self.limit} rounds (review.max_review_rounds)."
            " Stop, and give the user the open findings. If they want more rounds, add --reset."
        )

    def check_rounds(self) -> None:
        if spent := self._out_of_rounds():
            raise UserError(spent)

    def evidence(self) -> evidence.Assessment:
        return evidence.assess(self.workspace, self.root)

    def prompt(self) -> str:
        """The steps for the lead, which neither reads the diff nor passes it on."""
        self.check_rounds()
        changes.base_of(self.repository, self.named_base)  # so that no reviewer starts only to meet its error
        tested = self.evidence()
        return f"# Review of {self.name}\n" + steps(
            "" if tested.allows_approval else f"{tested.text} {evidence.how_to_proceed(self.repository)}",
            self._start_reviewer(),
        )

    def _start_reviewer(self) -> str:
        return start_reviewer(self.workspace, self.root, self.wanted, self.named_base)

    def request_changes(self, notes: str) -> str:
        self._check_recordable()
        notes, tree = self._notes(notes), tree_of(self.repository)
        if not notes and self.verdicts.reading().tree:
            raise UserError("The reviewer's reply was not kept. Add its findings with --notes='<findings>'.")
        self._mark(self.tasks, WIP)  # so that require-plan lets the fixes in
        for subject in self.subjects:
            refusals = (*self.verdicts.of(subject).refusals, notes)
            self.verdicts.save(subject, Verdict(REQUEST_CHANGES, tree=tree, notes=notes, refusals=refusals))
        if self.wanted:  # the branch loses its approval, but no round
            self.verdicts.save(None, self.verdicts.of()._replace(verdict=REQUEST_CHANGES, tree=tree, notes=notes))
        return self._out_of_rounds() or f"Changes requested for {self.name}.\n" + steps(
            "Check each finding, fix those that hold, and commit.",
            evidence.how_to_test(self.repository),
            self._start_reviewer(),
        )

    def approve(self, notes: str) -> str:
        self._check_recordable()
        tested, tree = self.evidence(), tree_of(self.repository)
        if not tested.allows_approval:
            raise UserError(f"Not approved. {tested.text} {evidence.how_to_proceed(self.repository)}")
        reading = self.verdicts.reading()
        if reading.tree not in ("", tree):
            raise UserError(f"Not approved: files have changed since the reviewer read them. {self._start_reviewer()}")
        is_overruled = asks_for_changes(reading.reply)
        if is_overruled and not notes.strip():
            raise UserError(
                "Not approved: the reviewer asked for changes. Record that with `--verdict request-changes`."
                " If its findings are wrong, approve with `--notes='<why>'`."
            )
        self._mark([task for task in self.tasks if not task.finished], DONE)
        approval = Verdict(APPROVE, tree=tree, notes=self._notes(notes))
        for subject in self.subjects:
            self.verdicts.save(subject, approval)
        if self.wanted and self.plan and not self._unapproved(self._started(self.plan)):
            self.verdicts.save(None, approval)  # the last reviewer had the whole branch's diff
        overruled = "\nTell the user that you overruled the reviewer, and why." if is_overruled else ""
        return f"Approved: {self.name}. {tested.text}{overruled}"

    def _check_recordable(self) -> None:
        self.check_rounds()
        if takes_no_changes(self.repository):
            raise UserError("This branch takes no changes, and so no verdict. Go to the branch that has the work.")

    def _notes(self, given: str) -> str:
        return redactor_for(self.workspace).text(given or self.verdicts.reading().reply, LONGEST_NOTES)

    def _mark(self, tasks: list[Task], state: str) -> None:
        if self.plan:
            update_all(self.workspace, self.root, self.plan, [task.id for task in tasks], state)
