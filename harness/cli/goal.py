"""`harness goal [goal]`."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from harness import UserError
from harness.base.command_effects import Unjudged
from harness.cli.common import add_json, print_json, repository_at, show, workspace_at
from harness.cli.isolate import NEW_WORKTREE, add_answers, isolate, told
from harness.workflow import planning
from harness.workflow.goals import closing, progress, prompt, records
from harness.workflow.isolation import ASK, Isolation
from harness.workflow.prompts import cleaned, code, joined
from harness.workspace.repository import Repository

EFFECTS = (NEW_WORKTREE, Unjudged("*", "it leaves a merged branch for its base, and loses nothing", when="--close"))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("goal", nargs="*", help="what is to be done; without it, the open goals are listed")
    group = add_answers(parser)
    group.add_argument("--all", action="store_true", help="list finished goals too")
    group.add_argument("--close", action="store_true", help="close a goal; if merged, clear its branch and worktree")
    group.add_argument("--reopen", action="store_true", help="take a --close back")
    group.add_argument("--again", action="store_true", help="start the goal afresh")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    repository, words = repository_at(workspace_at()), " ".join(args.goal).strip()
    text = cleaned(repository.workspace, words)
    if args.close:
        now, cleared = closing.close(repository, closing.chosen(repository, text))
        found, said = [now], "\n".join([prompt.line(now), *cleared])
    elif args.reopen:
        found = [progress.set_closed(repository, progress.only(progress.find(repository, text)).goal, False)]
        said = prompt.line(found[0])
    elif words:
        found, said = _start_or_show(repository, text, args)
    else:
        found = [now for now in progress.survey(repository) if args.all or now.is_open]
        said = "\n".join(map(prompt.line, found)) or prompt.choice(repository.workspace.cli, [])
    if args.json:
        print_json([now.facts() for now in found])
    else:
        show(said)
    return 0


def _start_or_show(repository: Repository, text: str, args: argparse.Namespace) -> tuple[list[progress.Progress], str]:
    now = progress.known(repository, text)
    if now and not args.again:
        return [now], shown_again(repository, now)
    now, said = start(repository, now.goal.text if now else text, args.answer, planning.both_ways)
    if not now and args.json:
        raise UserError("Nothing has started, since isolation has a question. Add --isolate or --stay.")
    return [now] if now else [], said


def shown_again(repository: Repository, now: progress.Progress) -> str:
    again = f"To start it afresh: {code(f'{repository.workspace.cli} goal --again', now.goal.name)}"
    return joined(prompt.resume(repository, now), "" if now.is_open else again)


def start(
    repository: Repository, text: str, answer: str | None, first_step: Callable[[Repository, records.Goal], str]
) -> tuple[progress.Progress | None, str]:
    """Isolate the work and record its goal. Returns no goal if the user has to be asked first, and what to print."""
    records.check(text)
    repository.workspace.config(repository.root).check_enabled("plan")
    decision = isolate(repository, text, answer)
    if decision.action == ASK:
        return None, told(decision)
    place = repository_at(workspace_at(decision.root))
    earlier_worktree = str(Isolation(place).earlier.get("worktree", ""))
    goal = records.Goals(place.workspace, place.root).start(text, place, earlier_worktree)
    now = progress.Progress(goal, progress.PLAN, place.root)
    return now, joined(prompt.summary(now), told(decision), first_step(place, goal))
