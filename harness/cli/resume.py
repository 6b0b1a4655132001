"""`harness resume [query]`."""

from __future__ import annotations

import argparse

from harness.cli.common import add_json, print_json, repository_at, root_at, show, workspace_at
from harness.sessions import last_handover
from harness.sessions.restore import restore_for_goal
from harness.workflow.goals import progress, prompt
from harness.workflow.prompts import cleaned, joined, quoted
from harness.workspace import Workspace
from harness.workspace.repository import Repository

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", help="words of the goal or its branch, or its name")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    query, root = cleaned(workspace, " ".join(args.query)), root_at(workspace)
    if not query and not args.json and not workspace.repository(root):  # sessions are saved in any folder
        show(_saved_session(workspace, root) or prompt.choice(workspace.cli, []))
        return 0
    repository = repository_at(workspace)
    found = progress.find(repository, query)
    if args.json:
        print_json([now.facts() for now in found])
    elif len(found) == 1:
        show(prompt.resume(repository, found[0], _handover(workspace, found[0])))
    else:
        show(prompt.choice(workspace.cli, found) if found else _with_no_goal(repository))
    return 0


def _handover(workspace: Workspace, now: progress.Progress) -> str:
    if not now.is_open or not now.root:
        return ""
    return restore_for_goal(workspace, now.root, now.goal.branch, now.goal.started, now.goal.session)


def _saved_session(workspace: Workspace, root: str) -> str:
    handover = last_handover(workspace, root)
    return handover and joined(handover, "# Next\nNo goal is open. Go on with the task of this saved session.")


def _with_no_goal(repository: Repository) -> str:
    workspace = repository.workspace
    merged = [now for now in progress.survey(repository) if now.stage == progress.MERGED]
    return joined(
        _saved_session(workspace, repository.root) or prompt.choice(workspace.cli, []),
        *(f"{quoted(prompt.line(now))}\n{prompt.next_step(repository, now)}" for now in merged[:3]),
    )
