from __future__ import annotations

import argparse
import os
from contextlib import ExitStack

from harness import UserError
from harness.base import disk
from harness.base.command_effects import Unjudged, UserOnly
from harness.cli import taking_back
from harness.cli.common import print_json, printable, warn
from harness.cli.taking_back import SHOWN
from harness.text.counts import FEW, and_more, first_few
from harness.undo.diffs import diff
from harness.undo.journal.log import undoing
from harness.undo.restore import restore
from harness.undo.retention import prune
from harness.undo.rewind.plan import Choice, Plan
from harness.undo.rewind.sources import Sources
from harness.undo.snapshot_store import Record, SnapshotStore, paths_in
from harness.undo.steps import Step, named, steps_of
from harness.workspace import Workspace
from harness.workspace.projects import data_folder, earlier_data_folders

UNSEEN = "not seen to end"

EFFECTS = (
    UserOnly("overwrite files that were edited after the snapshot", when="--force"),
    Unjudged("*", "it puts back what was there, and can itself be undone", unless="--list"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", help="a snapshot's id or its unique start; by default the latest that differs")
    parser.add_argument("--list", action="store_true", help="list this project's snapshots")
    parser.add_argument("--force", action="store_true", help="also replace files that were edited after the call")
    parser.add_argument("--earlier", action="store_true", help="use the repository that was at this path before")
    taking_back.add_options(parser)


def run(args: argparse.Namespace) -> int:
    workspace, root = taking_back.locate(args.project)
    archive = _snapshot_store(workspace, root, args.id or "", args.earlier)
    if disk.kind(archive.folder) and os.access(archive.folder, os.W_OK):
        prune(archive)
    if args.list:
        return _list(archive, args.json)
    choice = Choice(taking_back.paths_of(workspace, root, args.path, args.project), force=args.force)
    snapshots = archive.snapshots()
    passed_over: list[Record] = []
    with ExitStack() as stack:
        for snapshot in [named(snapshots, args.id)] if args.id else [own for own in snapshots if root in own["roots"]]:
            work = _work_in(archive, snapshot, choice, stack)
            if work and (args.id or snapshot["ended"]):
                _say_what_is_left_out(archive, snapshot, passed_over)
                return _take_back(args, archive, snapshot, work, root)
            passed_over += [snapshot] if work else []
    _say_what_is_left_out(archive, named(snapshots, args.id) if args.id else {}, passed_over)
    _say_nothing_differs(args)
    return 0


def _work_in(archive: SnapshotStore, snapshot: Record, choice: Choice, stack: ExitStack) -> Plan | list[Step]:
    """What undoing the snapshot would do; an empty list for nothing. A rewind, or a lost repository, takes a plan."""
    if "call" not in snapshot:
        return steps_of(archive, snapshot, list(choice.only))
    sources = stack.enter_context(Sources(archive, {disk.parent(archive.folder)}))
    plan = Plan(sources, [snapshot["call"]], [], choice)
    return [] if plan.is_empty else plan


def _take_back(
    args: argparse.Namespace, archive: SnapshotStore, snapshot: Record, work: Plan | list[Step], root: str
) -> int:
    print(f"{snapshot['id']}, before: {printable(snapshot['command'])}")
    if isinstance(work, Plan):
        way_past = "To replace it all the same, add --force."
        about = {"command": f"harness undo {snapshot['id']}", **undoing(snapshot)}
        return taking_back.carry_out(args, work, about, root, way_past)
    _show(snapshot, work)
    for step in [step for step in work if args.diff and step.kind == "file" and not step.obstacle]:
        taking_back.print_diff(diff(archive, step.entry, step.label))
    return 0 if args.diff and not args.yes else _restore(args, archive, snapshot, work)


def _say_what_is_left_out(archive: SnapshotStore, snapshot: Record, passed_over: list[Record]) -> None:
    for other in passed_over[:FEW]:
        print(f"Passed over, as it was {UNSEEN}: {printable(other['command'])}")
        print(f"  If it did run: harness undo {other['id']}")
    if snapshot.get("unsaved"):
        names = [archive.workspace.show(path) for path in snapshot["unsaved"]]
        print(f"Not in this snapshot, being too large or unreadable: {printable(first_few(names))}")


def _say_nothing_differs(args: argparse.Namespace) -> None:
    which = "that snapshot does not differ" if args.id else "no snapshot of this work tree whose call ended differs"
    where = " at that path" if args.path else ""
    print(f"Nothing to undo: {which} from the disk{where}.")
    print("`harness undo --list` has the snapshots of all the project's work trees, and `harness undo ID` takes one.")
    print("`harness rewind` takes back all that a prompt changed, edits included.")


def _show(snapshot: Record, steps: list[Step]) -> None:
    doubt = "edited again since" if snapshot["ended"] else f"needs --force: the call was {UNSEEN}"
    for index, step in enumerate(steps):
        if step.obstacle:
            print(f"  restore {printable(step.label)}  (cannot: {step.obstacle})")
        elif index < SHOWN:
            print(f"  restore {printable(step.label)}" + (f"  ({doubt})" if step.needs_force else ""))
    if unlisted := sum(not step.obstacle for step in steps[SHOWN:]):
        print(and_more(unlisted, "  "))


def _allowed_steps(snapshot: Record, steps: list[Step], force: bool) -> list[Step]:
    """The steps to carry out. Of a call that may never have run, what is missing comes back even if the rest cannot."""
    possible = [step for step in steps if not step.obstacle]
    if force:
        return possible
    held = [printable(step.label) for step in possible if step.needs_force]
    if held and snapshot["ended"]:
        raise UserError(f"{held[-1]} was edited again after that call. To replace it all the same, add --force.")
    return [step for step in possible if not step.needs_force]


def _restore(args: argparse.Namespace, archive: SnapshotStore, snapshot: Record, steps: list[Step]) -> int:
    possible = _allowed_steps(snapshot, steps, args.force)
    if not possible:
        raise UserError("nothing was restored, for the reasons above.")
    taking_back.confirm(args)
    opposite, notes = restore(archive, snapshot, possible)
    print(f"Restored {len(possible)} of {len(steps)}. To take that back: harness undo {opposite}", *notes, sep="\n")
    return 0 if len(possible) == len(steps) else 1


def _snapshot_store(workspace: Workspace, root: str, wanted_id: str, wants_earlier: bool) -> SnapshotStore:
    """The project's snapshots, or those of a repository that was here before, as after `rm -rf .git`."""
    own = SnapshotStore(workspace, data_folder(workspace, root))
    earlier = _earlier_store(workspace, root, wanted_id)
    if wants_earlier and not earlier:
        raise UserError("no earlier repository at this path has left such a snapshot. Leave out --earlier.")
    if not earlier or (not wants_earlier and _has_snapshot(own, wanted_id)):
        return own
    repository = workspace.repository(root)
    if wants_earlier or wanted_id or not (repository and repository.checkout().revision):
        return earlier
    warn("another repository was at this path before. `harness undo --earlier --list` shows its snapshots.")
    return own


def _earlier_store(workspace: Workspace, root: str, wanted_id: str) -> SnapshotStore | None:
    older = [SnapshotStore(workspace, folder) for folder in earlier_data_folders(workspace, root)]
    return next((archive for archive in older if _has_snapshot(archive, wanted_id)), None)


def _has_snapshot(archive: SnapshotStore, id_start: str) -> bool:
    return any(name.startswith(id_start) and name.endswith(".json") for name in disk.entries(archive.folder))


def _list(archive: SnapshotStore, as_json: bool) -> int:
    rows = [
        {
            "id": snapshot["id"],
            "time": taking_back.local_time(snapshot["time"]),
            "command": snapshot["command"],
            "ended": snapshot["ended"],
            "files": paths_in(snapshot),
            "refs": [f"{ref['name']} {ref['commit']}" for ref in snapshot["refs"]],
        }
        for snapshot in archive.snapshots()
    ]
    if as_json:
        print_json(rows)
        return 0
    for row in rows:
        names = [*map(archive.workspace.show, row["files"]), *row["refs"]]
        mark = "" if row["ended"] else f"  ({UNSEEN})"
        print(f"{row['id']}  {row['time']}  {printable(row['command'])}{mark}\n    {printable(first_few(names))}")
    if not rows:
        print("No snapshots in this project yet.")
    return 0
