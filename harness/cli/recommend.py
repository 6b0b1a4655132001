"""`harness recommend <task | 3-5 | all>`."""

from __future__ import annotations

import argparse

from harness import UserError
from harness.cli.common import add_json, print_json, print_table, root_at, warn, workspace_at
from harness.text.counts import and_more
from harness.workflow import staffing
from harness.workflow.complexity import described
from harness.workflow.prompts import plan_at
from harness.workflow.waves import selection
from harness.workspace import Workspace

SHOWN = 20  # tasks; --json has all
NO_EFFORT = "no effort stated"
FEEDBACK_USAGE = "--feedback takes no task, only accepted or rejected and then solo, parallel or breezing."

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tasks", nargs="*", help="an id, a range such as 3-5, a list or all; by default the next task")
    about = "show the tally, or add to it: accepted MODE, or rejected MODE"
    parser.add_argument("--feedback", nargs="*", metavar="WORD", help=about)
    add_json(parser)


def _answer_and_mode(words: list[str]) -> tuple[str, str]:
    """What the words after --feedback say, in either order. `accept` will do for `accepted`."""
    answers = [answer for answer in (staffing.ACCEPTED, staffing.REJECTED) if answer in words or answer[:-2] in words]
    modes = [mode for mode in staffing.MODES if mode.lower() in words]
    if (len(words), len(answers), len(modes)) != (2, 1, 1):
        raise UserError(FEEDBACK_USAGE)
    return answers[0], modes[0]


def _feedback(workspace: Workspace, root: str, args: argparse.Namespace) -> None:
    if args.tasks:
        raise UserError(FEEDBACK_USAGE)
    if args.feedback:
        staffing.record_feedback(workspace, root, *_answer_and_mode([word.lower() for word in args.feedback]))
    tally = staffing.tally(workspace, root)
    if args.json:
        print_json(tally)
    else:
        print_table([("Mode", "Accepted", "Rejected"), *((mode, *map(str, n.values())) for mode, n in tally.items())])


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    root = root_at(workspace)
    if args.feedback is not None:
        _feedback(workspace, root, args)
        return 0
    plan = plan_at(workspace, root)
    tasks = selection(plan, " ".join(args.tasks)).tasks
    if not tasks:
        raise UserError("No task in this selection is left to start. See: harness plans list")
    advice = staffing.Recommendation(workspace, root, plan, tasks)
    staff = advice.staff
    if args.json:
        fields = ("mode", "confidence", "action", "reasons", "alternatives", "score", "parts")
        scored = [
            {
                "id": task.id,
                "effort": task.effort,
                "score": sum(parts.values()),
                "parts": parts,
                "tier": tier,
                "model": staff.model[tier],
            }
            for (task, parts), tier in zip(staff.parts.items(), staff.tier.values())
        ]
        print_json({**{name: getattr(advice, name) for name in fields}, "tasks": scored})
    else:
        print(advice.text(), end="\n\n")
        rows = [
            (
                task.id,
                tier or "-",
                staff.model[tier] or "the session's",
                described(staff.parts[task]) if tier else staffing.unread_effort(task) or NO_EFFORT,
            )
            for task, tier in list(staff.tier.items())[:SHOWN]
        ]
        print_table([("Task", "Tier", "A worker's model", "Why"), *rows])
        if len(tasks) > SHOWN:
            print(and_more(len(tasks) - SHOWN, "").capitalize() + ", which --json lists.")
    for problem in workspace.config(root).problems:
        warn(problem)
    return 0
