from __future__ import annotations

import argparse
from contextlib import ExitStack
from dataclasses import asdict

from harness.base import disk
from harness.base.command_effects import Unjudged
from harness.cli import taking_back
from harness.cli.common import print_json, printable
from harness.text.counts import FEW, first_few
from harness.text.display import one_line
from harness.undo.journal.log import TAKES_BACK
from harness.undo.rewind.history import History, Prompt
from harness.undo.rewind.plan import Choice, Plan
from harness.undo.rewind.sources import Sources
from harness.undo.snapshot_store import SnapshotStore
from harness.workspace import Workspace
from harness.workspace.projects import data_folder

EFFECTS = (Unjudged("*", "it puts back what was there, and can itself be undone", unless="--list"),)
LISTED = 30
TEXT_SHOWN = 70


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id", nargs="?", help="a prompt's id or its unique start; by default the latest that changed something here"
    )
    parser.add_argument("--list", action="store_true", help="list the prompts, with what each changed")
    parser.add_argument("--keep", action="append", default=[], metavar="P", help="leave this file or folder as it is")
    taking_back.add_options(parser)


def run(args: argparse.Namespace) -> int:
    workspace, root = taking_back.locate(args.project)
    history = History(workspace, root)
    if args.list:
        return _list(workspace, history, args.json)
    only, keep = (taking_back.paths_of(workspace, root, given, args.project) for given in (args.path, args.keep))
    with ExitStack() as stack:
        for prompt in _candidates(history, args.id):
            sources = stack.enter_context(_sources(workspace, history, prompt))
            plan = Plan(sources, history.since(prompt), history.beside(prompt), Choice(only, keep))
            if args.id or _is_the_one(plan):
                return _rewind(args, history, prompt, plan)
    which = "that prompt and those after it" if args.id else "no recorded prompt"
    print(f"Nothing to rewind: {which} left {'no' if args.id else 'a'} change here{' at that path' if only else ''}.")
    print("`harness rewind --list` has the prompts, and `harness undo --list` what single calls destroyed.")
    return 0


def _candidates(history: History, name: str | None) -> list[Prompt]:
    if name:
        return [prompt for prompt in [history.named(name)] if history.since(prompt)]
    changed = [prompt for prompt in history.prompts if prompt.changed(history.root) and history.since(prompt)]
    return sorted(changed, key=lambda prompt: prompt.calls[-1]["time"], reverse=True)


def _is_the_one(plan: Plan) -> bool:
    """Whether the prompt's work is still there. If it cannot be taken back, no earlier one takes its place."""
    return not plan.is_empty or (bool(plan.notes) and not plan.calls[-1].get(TAKES_BACK))


def _sources(workspace: Workspace, history: History, prompt: Prompt) -> Sources:
    """The rewind's own snapshot goes to the project or, if its repository is gone, to where that had its data."""
    calls, root = history.since(prompt), history.root
    gone = [call["folder"] for call in calls if call["repositories"].get(root, {}).get("gone")]
    folder = [*gone, calls[0]["folder"]][0] if gone or not disk.kind(root) else data_folder(workspace, root, True)
    return Sources(SnapshotStore(workspace, folder), {call["folder"] for call in (*calls, *history.beside(prompt))})


def _rewind(args: argparse.Namespace, history: History, prompt: Prompt, plan: Plan) -> int:
    later = [other for other in history.prompts if other.session == prompt.session and other.time > prompt.time]
    count = sum(bool(other.calls) for other in later)
    after = f", and the {count} after it that changed something" if count else ""
    print(f"{prompt.id}, back to before: {_text(prompt)}{after}")
    plan.notes += _unseen_notes(plan.sources.archive, prompt)
    if plan.is_empty:
        print(
            *map(printable, [*plan.notes, "Nothing to rewind: nothing else of that differs from the disk."]), sep="\n"
        )
        return 0
    way_past = "Put it right, or leave it as it is with --keep FILE."
    about = {"command": f"harness rewind {prompt.id}", "reach": prompt.time, "choice": asdict(plan.choice)}
    return taking_back.carry_out(args, plan, about, history.root, way_past)


def _unseen_notes(archive: SnapshotStore, prompt: Prompt) -> list[str]:
    snapshots = [found for found in archive.snapshots() if found.get("session") == prompt.session]
    unseen = [found for found in snapshots if not found["ended"] and found["time"] >= prompt.time]
    return [
        f"Left, as it was not seen to end: {one_line(found['command'])}. If it ran: harness undo {found['id']}"
        for found in unseen[:FEW]
    ]


def _text(prompt: Prompt) -> str:
    return one_line(prompt.text, TEXT_SHOWN) or "(its text was not recorded)"


def _list(workspace: Workspace, history: History, as_json: bool) -> int:
    prompts = history.prompts[::-1]
    if as_json:
        print_json([_row(prompt) for prompt in prompts])
        return 0
    for prompt in prompts[:LISTED]:
        names = [taking_back.shown(workspace, history.root, path) for path in prompt.files]
        what = [*filter(None, [printable(first_few(names))]), *(["(git's state)"] if prompt.moved_git else [])]
        print(f"{prompt.id}  {taking_back.local_time(prompt.time)}  {_text(prompt)}")
        print(f"    {' '.join(what) or 'changed nothing'}")
    if len(prompts) > LISTED:
        print(f"and {len(prompts) - LISTED:,} earlier ones, which --json shows")
    if not prompts:
        print("No prompt has been recorded in this work tree yet.")
    return 0


def _row(prompt: Prompt) -> dict[str, object]:
    when = taking_back.local_time(prompt.time)
    return {"id": prompt.id, "time": when, "prompt": prompt.text, "files": prompt.files, "session": prompt.session}
