"""What `harness undo` and `harness rewind` share: their options, and showing and carrying out a plan."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from harness import UserError
from harness.base import disk, times
from harness.cli.common import add_json, agrees, printable, root_at, workspace_at
from harness.text.counts import first_few, first_lines
from harness.undo.databases import is_database
from harness.undo.diffs import diff
from harness.undo.journal import notes, states, unseen
from harness.undo.restore import RESTART
from harness.undo.rewind.apply import apply
from harness.undo.rewind.plan import Plan
from harness.undo.snapshot_store import Record, SnapshotStore
from harness.workspace import Workspace

SHOWN = 20


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False
    parser.add_argument("--path", action="append", default=[], metavar="P", help="only this file or folder")
    parser.add_argument("--diff", action="store_true", help="show what would change; without --yes, change nothing")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask")
    parser.add_argument("--project", metavar="DIR", help="the project's folder, which may be gone")
    add_json(parser)


def locate(project: str | None) -> tuple[Workspace, str]:
    """The workspace, and the work tree to act on. Calls that were not seen to end get their snapshots first."""
    folder = place = os.path.realpath(os.path.expanduser(project or "."))
    while not os.path.isdir(place):
        place = disk.parent(place)
    workspace = workspace_at(place)
    with suppress(OSError, UserError):  # a sandbox, or a full disk
        unseen.settle(workspace, notes.paths(SnapshotStore(workspace, "").store), is_soon=False)
    return workspace, root_at(workspace) if place == folder else folder


def paths_of(workspace: Workspace, root: str, given: list[str], project: str | None) -> list[str]:
    """The paths that the user named: from the current folder, or with --project from that."""
    start = root if project else workspace.cwd
    return [workspace.real(disk.join(start, os.path.expanduser(path)), follow=False) for path in given]


def local_time(moment: int) -> str:
    return times.second(moment // 10**9)


def shown(workspace: Workspace, root: str, path: str) -> str:
    """A path for the user: from the root if it is in the work tree."""
    return disk.relative(path, root) if disk.below(path, root) else workspace.show(path)


def print_diff(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line.rstrip(), keep="\t"))


def confirm(args: argparse.Namespace) -> None:
    if not (args.yes or (sys.stdin.isatty() and agrees("Restore?"))):
        raise UserError("nothing was restored. To restore, add --yes.")


def carry_out(args: argparse.Namespace, plan: Plan, about: Record, root: str, way_past: str) -> int:
    """Show the plan and, if the user agrees, apply it. `way_past` says what to do about a file in its way."""
    files, show = plan.files, partial(shown, plan.sources.archive.workspace, root)
    _show(plan, root, show)
    for path, (_, target) in sorted(files.changes.items()) if args.diff else ():
        if target["state"] != states.FOLDER and disk.kind(path) != disk.FOLDER and "setup" not in target:
            print_diff(diff(plan.sources.archive, {**target, "path": path}, show(path)))
    if args.diff and not args.yes:
        return 0
    if files.conflicts:
        raise UserError(
            f"nothing was changed, because of {printable(first_few([*map(show, files.conflicts)]))}. {way_past}"
        )
    if not (files.changes or plan.moves):
        raise UserError("nothing was restored, for the reasons above.")
    confirm(args)
    name = apply(plan, about, [root])
    print(f"Done. To take that back: harness undo {name}")
    if any(map(is_database, files.changes)):
        print(RESTART)
    return 1 if files.unsaved else 0


def _show(plan: Plan, root: str, show: Callable[[str], str]) -> None:
    files, parents = plan.files, set(map(disk.parent, plan.files.changes))
    listed = [path for path in sorted(files.changes) if path not in parents and "/.git/" not in path + "/"]
    lines = first_lines([f"{_verb(plan, path)} {show(path)}" for path in listed], SHOWN)
    for place, move in plan.moves.items():
        lines += [line if place == root else f"{line} in {show(place)}" for line in _git_lines(plan, place, move)]
    lines += [
        f"cannot restore {show(path)}: {why}" for path, why in sorted({**files.unsaved, **files.conflicts}.items())
    ]
    for line in lines:
        print("  " + printable(line))
    for note in plan.notes:
        print(printable(note))


def _verb(plan: Plan, path: str) -> str:
    if path in plan.files.merged:
        return "merge  "
    return "restore" if plan.files.changes[path][1]["state"] else "remove "


def _git_lines(plan: Plan, root: str, move: Record) -> Iterator[str]:
    if plan.sources.is_lost(root):
        yield "bring back the repository"
        return
    for name, (_, target) in move["refs"].items():
        ref = ("branch " if name.startswith("refs/heads/") else "tag ") + name.split("/", 2)[2]
        yield f"move    {ref} to {target[:10]}" if target else f"remove  {ref}"
    if move["head"][0] != move["head"][1]:
        yield f"switch  to {move['head'][1].split('/', 2)[-1]}"
    if move["stashes"][0] != move["stashes"][1]:
        yield f"restore the stashes ({len(move['stashes'][1])})"
    if move["staged"]:
        yield f"restore what was staged for {printable(first_few(list(move['staged'])))}"
