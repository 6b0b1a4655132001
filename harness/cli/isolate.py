"""`harness isolate`, and the same step before plan and work."""

from __future__ import annotations

import argparse
import sys

from harness.base.command_effects import Unjudged
from harness.cli.common import add_json, agrees, print_json, repository_at, show, warn, workspace_at
from harness.clients import default_client
from harness.workflow import goals
from harness.workflow.isolation import (
    ASK,
    BRANCH,
    CREATE,
    ISOLATE,
    REUSE,
    STAY,
    SWITCH,
    WORKTREE,
    Decision,
    Isolation,
    directions,
    question,
)
from harness.workflow.prompts import cleaned
from harness.workspace.repository import Repository

NEW_WORKTREE = Unjudged(default_client().worktree_folder + "/*", "it is a new worktree, on a branch of its own")
EFFECTS = (NEW_WORKTREE,)
WOULD = {
    ASK: "ask about a new branch",
    BRANCH: "make a branch in this checkout",
    SWITCH: "go back to this work's branch",
    CREATE: "make a worktree",
    REUSE: "go back to a worktree",
    STAY: "stay on this branch",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="*", help="words for the name of the branch")
    group = add_answers(parser, "--auto")
    group.add_argument("--info", action="store_true", help="say what would happen, and change nothing")
    add_json(parser)


def add_answers(parser: argparse.ArgumentParser, yes: str = "--isolate") -> argparse._MutuallyExclusiveGroup:
    group = parser.add_mutually_exclusive_group()
    for flag, answer, about in (
        (yes, ISOLATE, "where it would ask, make a branch"),
        ("--worktree", WORKTREE, "make a worktree, even if this checkout is free"),
        ("--stay", STAY, "make no worktree; where it would ask, stay on this branch from now on"),
    ):
        group.add_argument(flag, dest="answer", action="store_const", const=answer, help=about)
    return group


def _ask() -> str:
    return ISOLATE if agrees("Do this on a new branch?") else STAY


def isolation_of(repository: Repository) -> Isolation:
    goal = goals.current(repository)
    return Isolation(repository, goal.text if goal else "")


def isolate(repository: Repository, topic: str, answer: str | None) -> Decision:
    for problem in repository.workspace.config(repository.root).problems:
        warn(problem)
    return isolation_of(repository).run(topic, answer, _ask if sys.stdin.isatty() and sys.stderr.isatty() else None)


def told(decision: Decision, yes: str = "--isolate") -> str:
    if decision.action == ASK:
        return question(decision, f"run the same command with {yes}", "run the same command with --stay")
    return directions(decision)


def run(args: argparse.Namespace) -> int:
    repository = repository_at(workspace_at())
    topic = cleaned(repository.workspace, " ".join(args.topic))
    decision = isolation_of(repository).decide(topic) if args.info else isolate(repository, topic, args.answer)
    if args.json:
        print_json(decision._asdict())
    elif args.info:
        show(f"Isolation would {WOULD[decision.action]}, since {decision.reason}.")
    else:
        show(told(decision, "--auto") or f"Isolation: none, since {decision.reason}.")
    return 0
