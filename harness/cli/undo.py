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
from harness.undo.snapshot_store import SnapshotStore, paths_in
from harness.undo.steps import choose, diff
from harness.workspace import Workspace
from harness.workspace.projects import data_folder, earlier_data_folders

SHOWN = 20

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
    vault = _vault(workspace, root, args.id or "", args.earlier)
    if disk.kind(vault.folder) and os.access(vault.folder, os.W_OK):
        vault.prune()
    if args.list:
        return _list(vault, args.json)
    only = [workspace.real(disk.join(workspace.cwd, path), follow=False) for path in args.path]
    snapshot, steps = choose(vault, args.id or "", root, only)
    if not steps:
        which = "that snapshot does not differ" if args.id else "no snapshot of this work tree differs"
        print(f"Nothing to undo: {which} from the disk{' at that path' * bool(only)}.")
        print(
            "`harness undo --list` has the snapshots of all the project's work trees, and `harness undo ID` takes one."
        )
        return 0
    print(f"{snapshot['id']}, before: {printable(snapshot['command'])}")
    for step in [step for index, step in enumerate(steps) if index < SHOWN or step.obstacle]:
        remark = f"  (cannot: {step.obstacle})" if step.obstacle else "  (edited again since)" * step.edited_again
        print(f"  restore {printable(step.label)}{remark}")
    if len(steps) > SHOWN:
        print(f"  and {len(steps) - SHOWN:,} more")
    if args.diff:
        sys.stdout.writelines(
            printable(line, keep="\t") + "\n" for step in steps for line in map(str.rstrip, diff(vault, step))
        )
        if not args.yes:
            return 0
    possible = [step for step in steps if not step.obstacle]
    edited = [step.label for step in possible if step.edited_again]
    if edited and not args.force:
        raise UserError(
            f"{printable(edited[0])} was edited again after that call. To replace it all the same, add --force."
        )
    if not possible or not (args.yes or _confirmed()):
        raise UserError("nothing was restored." + " To restore, add --yes." * bool(possible))
    opposite, notes = restore(vault, snapshot, possible)
    print(f"Restored {len(possible)} of {len(steps)}. To take that back: harness undo {opposite}", *notes, sep="\n")
    return int(len(possible) < len(steps))


def _vault(workspace: Workspace, root: str, wanted_id: str, wants_earlier: bool) -> SnapshotStore:
    """The project's snapshots, or those of a repository that was here before, as after `rm -rf .git`."""
    own = SnapshotStore(workspace, data_folder(workspace, root))
    vaults = [SnapshotStore(workspace, folder) for folder in earlier_data_folders(workspace, root)]
    earlier = next((vault for vault in vaults if _has_snapshot(vault, wanted_id)), None)
    if wants_earlier and not earlier:
        raise UserError("no earlier repository at this path has left such a snapshot. Leave out --earlier.")
    if not earlier or (not wants_earlier and _has_snapshot(own, wanted_id)):
        return own
    repository = workspace.repository(root)
    if wants_earlier or wanted_id or not (repository and repository.checkout().revision):
        return earlier
    warn("another repository was at this path before. `harness undo --earlier --list` shows its snapshots.")
    return own


def _has_snapshot(vault: SnapshotStore, id_start: str) -> bool:
    return any(name.startswith(id_start) and name.endswith(".json") for name in disk.entries(vault.folder))


def _confirmed() -> bool:
    try:
        return sys.stdin.isatty() and input("Restore? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:  # Ctrl-D
        return False


def _list(vault: SnapshotStore, as_json: bool) -> int:
    rows = [
        {
            "id": each["id"],
            "time": time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(each["time"] // 10**9)),
            "command": each["command"],
            "files": paths_in(each),
            "refs": [f"{ref['name']} {ref['commit']}" for ref in each["refs"]],
        }
        for each in vault.snapshots()
    ]
    if as_json:
        print_json(rows)
        return 0
    for row in rows:
        names = [*map(vault.workspace.show, row["files"]), *row["refs"]]
        more = f" and {len(names) - 5:,} more" * (len(names) > 5)
        print(f"{row['id']}  {row['time']}  {printable(row['command'])}\n    {printable(', '.join(names[:5]))}{more}")
    if not rows:
        print("No snapshots in this project yet.")
    return 0
