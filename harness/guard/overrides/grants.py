"""Rules that the user has lifted. Each grant is a file of its own, so parallel changes never undo one another."""

from __future__ import annotations

import posix
import time

from harness.base import disk, quickjson
from harness.base.store import PROTECTED, Store
from harness.workspace.projects import RECORD, current_folders, protected_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

ALL = "all"
NOT_IN_ALL = ("R02",)
TRUNK = "trunk"
TRUNK_RULES = ("guard-main", "require-plan", "R12")  # what stands in the way of working straight on main
EVERYWHERE = ""  # in place of a root


class Grant:
    """A lifted rule, by its id, or a group of rules, by its name and with its `members`.

    `until` is in seconds since the epoch; 0 means until it is revoked.
    """

    def __init__(self, rule: str, root: str, until: int, path: str, members: tuple[str, ...] = ()) -> None:
        self.rule = rule
        self.root = root
        self.until = until
        self.path = path
        self.members = members

    @property
    def title(self) -> str:
        """The rule's id, or the group's name and what is in it."""
        return f"{self.rule} ({', '.join(self.members)})" if self.members else self.rule

    def covers(self, rule: str) -> bool:
        return self.rule == rule or rule in self.members or (self.rule == ALL and rule not in NOT_IN_ALL)

    def revoke(self) -> None:
        try:
            posix.unlink(self.path)
        except FileNotFoundError:
            pass


def give(workspace: Workspace, rule: str, root: str, seconds: int, members: tuple[str, ...] = ()) -> Grant:
    """Store a grant. A group's members are stored with it, since a custom rule may have the group's name as its id."""
    store = Store(workspace.home)
    folder = protected_folder(workspace, root, create=True) if root else store.root
    grant = Grant(rule, root, int(time.time()) + seconds if seconds else 0, f"{folder}/grants/{rule}.json", members)
    record = {"until": grant.until, "members": list(members)} if members else {"until": grant.until}
    store.write(grant.path, quickjson.dumps(record).encode() + b"\n")
    return grant


def given_for(workspace: Workspace, root: str) -> list[Grant]:
    """The live grants made for exactly this repository or folder, or for EVERYWHERE."""
    store = Store(workspace.home)
    return _read(store, protected_folder(workspace, root) if root else store.root, root)


def in_force(workspace: Workspace, root: str) -> list[Grant]:
    """The grants that hold in a work tree; or in a folder outside any, where one for a folder above counts too."""
    roots = [root] if workspace.work_tree(root) else [root, *disk.folders_above(root)]
    return [grant for place in (*roots, EVERYWHERE) for grant in given_for(workspace, place)]


def every_grant(workspace: Workspace) -> list[Grant]:
    store = Store(workspace.home)
    grants = given_for(workspace, EVERYWHERE)
    for folder in current_folders(store, PROTECTED):
        grants += _read(store, folder, str(store.record(folder + RECORD).get("root") or disk.name(folder)))
    return grants


def _read(store: Store, folder: str, root: str) -> list[Grant]:
    grants = []
    for name in sorted(disk.entries(folder + "/grants")):
        path = f"{folder}/grants/{name}"
        record = store.record(path, members=(list, str)) if name.endswith(".json") else {}
        until = record.get("until")
        if isinstance(until, int) and (not until or until > time.time()):
            grants.append(Grant(name[: -len(".json")], root, until, path, tuple(record.get("members", ()))))
    return grants
