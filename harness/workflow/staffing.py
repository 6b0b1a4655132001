"""Who does the work: the mode, and each worker's model."""

from __future__ import annotations

from harness.base.store import Store
from harness.plans.effort import EFFORTS, HIGH, MAX
from harness.plans.model import Plan, Task
from harness.workflow.claims import sharing_files
from harness.workflow.complexity import FAILED, POINTS, SENSITIVE, described, effort_of, failed_tasks, parts_of
from harness.workflow.models import Models
from harness.workflow.verdicts import REQUEST_CHANGES, Verdicts
from harness.workflow.waves import about_waits, in_order
from harness.workspace import Workspace
from harness.workspace.projects import data_folder

SOLO, PARALLEL, BREEZING = MODES = "Solo", "Parallel", "Breezing"
WORKERS = 3  # at once, unless the user says otherwise
APPLY, CONFIRM, MENU = "apply", "confirm", "menu"
ACCEPTED, REJECTED = "accepted", "rejected"
FEEDBACK = "mode-feedback.log"


def mode_for(tasks: list[Task]) -> str:
    return SOLO if len(tasks) < 2 else PARALLEL if len(tasks) < 4 else BREEZING


def flags_for(mode: str, width: int = WORKERS) -> list[str]:
    """The options of `harness work` that choose this mode."""
    if mode == SOLO:
        return ["--solo"]
    workers = ["--parallel", str(width)]
    return workers if mode == PARALLEL else ["--breezing", *(workers if width != WORKERS else [])]


def action_for(confidence: int) -> str:
    return APPLY if confidence >= 80 else CONFIRM if confidence >= 70 else MENU


def tally(workspace: Workspace, root: str) -> dict[str, dict[str, int]]:
    lines = Store(workspace.home).read(f"{data_folder(workspace, root)}/{FEEDBACK}").splitlines()
    return {mode: {answer: lines.count(f"{answer} {mode}") for answer in (ACCEPTED, REJECTED)} for mode in MODES}


def record_feedback(workspace: Workspace, root: str, answer: str, mode: str) -> None:
    Store(workspace.home).append(f"{data_folder(workspace, root, create=True)}/{FEEDBACK}", f"{answer} {mode}")


class Staff:
    """Each task's own score, tier and model. With no effort stated it has neither, and keeps the session's model."""

    def __init__(self, workspace: Workspace, root: str, plan: Plan, tasks: list[Task]) -> None:
        self.failed = failed_tasks(workspace, root, plan) | _sent_back(workspace, root, plan, tasks)
        self.models = Models(workspace, root)
        self.parts = {task: parts_of([task], self.failed) for task in tasks}
        spans = {task: (POINTS.get(task.effort, 0), sum(parts.values())) for task, parts in self.parts.items()}
        tiers = {span: self.models.tier(*span) if span[0] else "" for span in set(spans.values())}
        self.tier = {task: tiers[span] for task, span in spans.items()}
        self.model = {tier: tier and self.models.model(tier) for tier in tiers.values()}

    def directions(self) -> list[str]:
        unread = [
            f"\n   - Task {task.id}: {doubt}. Correct the plan." for task in self.tier if (doubt := unread_effort(task))
        ]
        return unread + [
            f"\n   - Start the worker of {task.id} with {self.models.how_to_start(self.model[tier])}."
            for task, tier in self.tier.items()
            if self.model[tier]
        ]


def unread_effort(task: Task) -> str:
    """What is wrong with the effort that the plan states; empty if nothing is."""
    if task.effort or not task.effort_text:
        return ""
    return f"the effort {task.effort_text[:40]!r} is none of {', '.join(EFFORTS)}, so it picks no model"


def _sent_back(workspace: Workspace, root: str, plan: Plan, tasks: list[Task]) -> set[str]:
    """The ids of the tasks whose last review asked for changes."""
    repository = workspace.repository(root)
    if not repository:
        return set()
    verdicts = Verdicts(repository, plan)
    return {task.id for task in tasks if verdicts.of(task).verdict == REQUEST_CHANGES}


class Recommendation:
    def __init__(self, workspace: Workspace, root: str, plan: Plan, tasks: list[Task]) -> None:
        self.staff = Staff(workspace, root, plan, tasks)
        self.parts = parts_of(tasks, self.staff.failed)
        self.score, count = sum(self.parts.values()), len(tasks)
        dependent, sharing = _dependent(plan, tasks), sharing_files(tasks)
        risks = effort_of(tasks) in (HIGH, MAX) or SENSITIVE in self.parts or FAILED in self.parts
        facts = {
            "Open tasks": count,
            "Tasks with no effort stated": sum(not task.effort for task in tasks),
            "Favours an independent review" if risks else "Weight": described(self.parts),
            "Tasks that wait for another": len(dependent),
            "Tasks that share a file with an earlier one": len(sharing),
        }
        self.reasons = [f"{name}: {value}" for name, value in facts.items() if value]
        fits = _fits(count, self.score, len(dependent | sharing) / max(count - 1, 1), risks)
        for mode, answers in tally(workspace, root).items():
            accepted, rejected = answers[ACCEPTED], answers[REJECTED]
            if shift := round(30 * (accepted - rejected) / (accepted + rejected + 4)):
                fits[mode] += shift
                self.reasons.append(f"Feedback on {mode}: {accepted} accepted, {rejected} rejected ({shift:+})")
        ranked = [(mode, max(1, min(99, round(fits[mode])))) for mode in sorted(fits, key=lambda mode: -fits[mode])]
        (self.mode, self.confidence), self.alternatives = ranked[0], dict(ranked[1:])
        self.action = action_for(self.confidence)

    def text(self) -> str:
        others = ", ".join(f"{mode} {fit}%" for mode, fit in self.alternatives.items())
        outcome = {APPLY: "applies it", CONFIRM: "asks you to confirm it", MENU: "offers a menu"}[self.action]
        return "\n".join(
            [
                self.mode,
                *(f"- {reason}" for reason in self.reasons),
                f"Alternatives: {others}",
                f"Confidence: {self.confidence}% (a heuristic), so --auto-mode {outcome}",
            ]
        )

    def question(self, cli: str) -> str:
        asked = f'"Work in {self.mode} mode?" If not, offer the others.' if self.action == CONFIRM else '"Which mode?"'
        choices = [f"- {mode}: {' '.join(flags_for(mode))}" for mode in (self.mode, *self.alternatives)]
        return "\n".join(
            [
                f"Nothing has started. Ask the user: {asked}",
                f"Record the answer: `{cli} recommend --feedback accepted <mode>`, and for another mode than"
                f" {self.mode} also `{cli} recommend --feedback rejected {self.mode}`.",
                "Then run the same command with that mode's flag in place of --auto-mode:",
                *choices,
            ]
        )


def _dependent(plan: Plan, tasks: list[Task]) -> set[Task]:
    """The tasks that wait for another of `tasks`, if only through a task that is left out."""
    chosen = set(tasks)
    behind = set(tasks)
    waiting = set()
    is_free = about_waits(plan, behind.isdisjoint)
    for task in in_order(plan, tasks):
        if not is_free(task):
            behind.add(task)
            waiting.add(task)
    return waiting & chosen


def _fits(count: int, score: int, serial: float, needs_review: bool) -> dict[str, float]:
    """How well each mode suits, in percent. `serial` runs from 0, all side by side, to 1, each after another."""
    weight = min(score, 8) * 2 + (12 if needs_review else 0)  # what speaks for a lead and a reviewer
    if count < 2:
        return {SOLO: 95 - weight, PARALLEL: 15, BREEZING: 30 + weight}
    if count < 4:
        return {SOLO: 45 + 40 * serial - weight, PARALLEL: 92 - 50 * serial - weight, BREEZING: 45 + weight}
    return {SOLO: 25 + 45 * serial - weight, PARALLEL: 72 - 50 * serial - weight, BREEZING: 68 + min(count, 8) + weight}
