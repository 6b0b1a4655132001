from __future__ import annotations

import argparse
import os
import sys
import time

from harness import UserError
from harness.base import disk
from harness.base.command_effects import Unjudged, UserOnly
from harness.cli.common import add_json, print_json, printable, root_at, warn, workspace_at
from harness.undo.restore import restore
from harness.undo.retention import prune
from harness.undo.snapshot_store import Record, SnapshotStore, paths_in
from harness.undo.steps import Step, choose, diff
from harness.workspace import Workspace
from harness.workspace.projects import data_folder, earlier_data_folders

SHOWN = 20
FEW = 5
UNSEEN = "not seen to end"

EFFECTS = (
    UserOnly("overwrite files that were edited after the snapshot", when="--force"),
    Unjudged("*", "it puts back what was there, and can itself be undone", unless="--list"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False
    parser.add_argument("id", nargs="?", help="a snapshot's id or its unique start; by default the latest that differs")
    parser.add_argument("--list", action="store_true", help="list this project's snapshots")
    parser.add_argument("--path", action="append", default=[], metavar="P", help="only this file or folder")
    parser.add_argument("--diff", action="store_true", help="show what would change; without --yes, change nothing")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask")
    parser.add_argument("--force", action="store_true", help="also replace files that were edited after the call")
    parser.add_argument("--earlier", action="store_true", help="use the repository that was at this path before")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    root = root_at(workspace)
    archive = _snapshot_store(workspace, root, args.id or "", args.earlier)
    if disk.kind(archive.folder) and os.access(archive.folder, os.W_OK):
        prune(archive)
    if args.list:
        return _list(archive, args.json)
    only = [workspace.real(disk.join(workspace.cwd, path), follow=False) for path in args.path]
    snapshot, steps, passed_over = choose(archive, args.id or "", root, only)
    _say_what_is_left_out(archive, snapshot, passed_over)
    if not steps:
        _say_nothing_differs(args)
        return 0
    _show(snapshot, steps)
    if args.diff:
        _show_diff(archive, steps)
        if not args.yes:
            return 0
    return _restore(args, archive, snapshot, steps)


def _say_what_is_left_out(archive: SnapshotStore, snapshot: Record, passed_over: list[Record]) -> None:
    for other in passed_over[:FEW]:
        print(f"Passed over, as it was {UNSEEN}: {printable(other['command'])}")
        print(f"  If it did run: harness undo {other['id']}")
    if snapshot.get("unsaved"):
        names = [archive.workspace.show(path) for path in snapshot["unsaved"]]
        print(f"Not in this snapshot, being too large or unreadable: {_first_few(names)}")


def _first_few(names: list[str]) -> str:
    return printable(", ".join(names[:FEW])) + (f" and {len(names) - FEW:,} more" if len(names) > FEW else "")


def _say_nothing_differs(args: argparse.Namespace) -> None:
    which = "that snapshot does not differ" if args.id else "no snapshot of this work tree whose call ended differs"
    where = " at that path" if args.path else ""
    print(f"Nothing to undo: {which} from the disk{where}.")
    print("`harness undo --list` has the snapshots of all the project's work trees, and `harness undo ID` takes one.")


def _show(snapshot: Record, steps: list[Step]) -> None:
    print(f"{snapshot['id']}, before: {printable(snapshot['command'])}")
    doubt = "edited again since" if snapshot["ended"] else f"needs --force: the call was {UNSEEN}"
    for index, step in enumerate(steps):
        if step.obstacle:
            print(f"  restore {printable(step.label)}  (cannot: {step.obstacle})")
        elif index < SHOWN:
            print(f"  restore {printable(step.label)}" + (f"  ({doubt})" if step.needs_force else ""))
    if len(steps) > SHOWN:
        print(f"  and {len(steps) - SHOWN:,} more")


def _show_diff(archive: SnapshotStore, steps: list[Step]) -> None:
    for step in steps:
        for line in diff(archive, step):
            print(printable(line.rstrip(), keep="\t"))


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
    if not (args.yes or _confirmed()):
        raise UserError("nothing was restored. To restore, add --yes.")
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


def _confirmed() -> bool:
    try:
        return sys.stdin.isatty() and input("Restore? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:  # Ctrl-D
        return False


def _list(archive: SnapshotStore, as_json: bool) -> int:
    rows = [
        {
            "id": snapshot["id"],
            "time": time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(snapshot["time"] // 10**9)),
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
        print(f"{row['id']}  {row['time']}  {printable(row['command'])}{mark}\n    {_first_few(names)}")
    if not rows:
        print("No snapshots in this project yet.")
    return 0
