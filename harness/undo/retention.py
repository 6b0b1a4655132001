"""How long snapshots and their contents are kept, and what goes first when a project has too much."""

from __future__ import annotations

import time

from harness.base import DAY_NS, HOUR_NS, disk
from harness.base.store import DATA, Store
from harness.undo.call_keys import OPEN_CALLS
from harness.undo.contents import OBJECTS, SECRETS
from harness.undo.snapshot_store import SnapshotStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.undo.snapshot_store import Record
    from harness.workspace import Workspace

PRUNED = "/pruned"  # written at each pruning, with the age limit in days
NO_LIMIT = 1 << 62
IDLE_AT_ONCE = 3  # a session's start waits for them


def secret_copies(store: Store) -> list[str]:
    """The copies of secret files, of every project and every call that has not ended."""
    folders = [f"{project}/undo/{SECRETS}" for project in disk.subfolders(store.path(DATA))]
    folders += [f"{copies}/{SECRETS}" for copies in disk.subfolders(store.path(OPEN_CALLS))]
    paths = [path for folder in folders for part in ("", "/pack") for path in _files_in(store, folder + part)]
    return [path for path in paths if disk.kind(path) != disk.FOLDER]


def expire_secrets(store: Store) -> None:
    """Remove the copies of secrets that are a day old, in every project: some are never opened again."""
    store.check_format()
    disk.remove_older(secret_copies(store), time.time_ns() - DAY_NS)


def prune_if_due(archive: SnapshotStore) -> None:
    """Prune once an hour, or when the project has too much."""
    is_stale = time.time_ns() - disk.modified(archive.folder + PRUNED) > HOUR_NS
    if is_stale and disk.kind(archive.folder):
        prune(archive)
    else:
        prune_if_full(archive)


def prune_idle(workspace: Workspace) -> None:
    """Remove what is too old from projects that no session has pruned for a day: some are never opened again."""
    a_day_ago = time.time_ns() - DAY_NS
    archives = [SnapshotStore(workspace, folder) for folder in disk.subfolders(Store(workspace.home).path(DATA))]
    idle = [archive for archive in archives if 0 < _last_pruned(archive) < a_day_ago]
    for archive in sorted(idle, key=_last_pruned)[:IDLE_AT_ONCE]:
        # Its own limit holds, even if its config file has gone with the project.
        days = archive.store.read(archive.folder + PRUNED).strip()
        _prune(archive, int(days) if days.isdecimal() else _max_age(workspace, archive.main_tree()), NO_LIMIT)


def _last_pruned(archive: SnapshotStore) -> int:
    """For one that never was, when it was last added to. 0 if it has nothing of ours."""
    if archive.store.is_redirected(archive.folder):
        return 0
    return disk.modified(archive.folder + PRUNED) or disk.modified(archive.folder)


def _max_age(workspace: Workspace, root: str) -> int:
    return workspace.config(root).number("undo.max_age_days")


def prune_if_full(archive: SnapshotStore) -> None:
    """Prune when `usage`, which sums up what was added since the last time, is past the limit."""
    if usage(archive) > _total_limit(archive):
        prune(archive)


def usage(archive: SnapshotStore) -> int:
    return sum(int(size) for size in archive.store.read(archive.folder + "/usage").split() if size.isdecimal())


def prune(archive: SnapshotStore) -> None:
    """Remove what is too old, then contents until the rest fits the limit, then the snapshots left with nothing."""
    _prune(archive, archive.workspace.config().number("undo.max_age_days"), _total_limit(archive))


def _prune(archive: SnapshotStore, days: int, limit: int) -> None:
    from harness.undo.journal import upkeep

    store, now = archive.store, time.time_ns()
    expire_secrets(store)
    oldest = now - days * DAY_NS
    snapshots = [{**snapshot, "taken": disk.modified(archive.path(snapshot["id"]))} for snapshot in archive.snapshots()]
    recent = [snapshot for snapshot in snapshots if snapshot["taken"] >= oldest]
    packed = upkeep.remove_old(archive, oldest)
    in_use, logged = upkeep.claims(archive, oldest)
    by_age = sorted(recent + logged, key=lambda claim: -claim["time"])
    kept, evicted = _fit(archive, recent[:1] + in_use, by_age, limit - packed)
    staying = {snapshot["id"] for snapshot in recent if not _is_emptied(archive, snapshot, kept, evicted)}
    _remove_contents(archive, snapshots + logged, kept)
    for snapshot in snapshots:
        if snapshot["id"] not in staying:
            archive.remove(snapshot["id"])
    disk.remove_older(_files_in(store, store.path("cache/undo")), now - DAY_NS)
    try:
        store.write(archive.folder + "/usage", b"%d\n" % (sum(kept.values()) + packed))
        store.write(archive.folder + PRUNED, b"%d\n" % days)
    except OSError:  # on a full disk, it is only due again sooner
        pass


def _remove_contents(archive: SnapshotStore, claims: list[Record], kept: dict[str, int]) -> None:
    """Remove all contents but the `kept`, and those that a snapshot which is still being taken may need.

    Those were stored within the hour, and after the last snapshot or call that is known to have them.
    """
    claimed: dict[str, int] = {}
    for claim in sorted(claims, key=lambda claim: claim["taken"]):
        claimed.update(dict.fromkeys(_copies(archive, claim), int(claim["taken"])))
    an_hour_ago = time.time_ns() - HOUR_NS
    for folder in (OBJECTS, SECRETS):
        for path in _files_in(archive.store, f"{archive.folder}/{folder}"):
            if path not in kept:
                disk.remove_older([path], max(an_hour_ago, claimed.get(path, 0)))


def _fit(
    archive: SnapshotStore, whole: list[Record], others: list[Record], limit: int
) -> tuple[dict[str, int], set[str]]:
    """The contents that stay within the limit, with their sizes; and those that have to go.

    A content weighs its size, times its place among the copies of its file, counted from the newest. The heaviest
    goes first, and of equals the oldest. Those of `whole` all stay.
    """
    kept: dict[str, int] = {}
    weights: dict[str, int] = {}
    versions: dict[str, int] = {}
    for snapshot in whole + others:
        for copy, source in _copies(archive, snapshot).items():
            if copy not in kept and (found := disk.status(copy)):
                versions[source] = versions.get(source, 0) + 1
                kept[copy], weights[copy] = found.st_size, found.st_size * versions[source]
    latest = {copy for snapshot in whole for copy in _copies(archive, snapshot)}
    candidates = sorted([copy for copy in kept if copy not in latest], key=weights.__getitem__)
    excess, evicted = sum(kept.values()) - limit, set()
    while excess > 0 and candidates:
        evicted.add(heaviest := candidates.pop())
        excess -= kept.pop(heaviest)
    return kept, evicted


def _is_emptied(archive: SnapshotStore, snapshot: Record, kept: dict[str, int], evicted: set[str]) -> bool:
    """Whether the limit has taken the last thing that the snapshot could bring back."""
    copies = _copies(archive, snapshot)
    has_link = any(entry.get("state") and "secret" not in entry for entry in snapshot["files"])
    if snapshot["refs"] or "call" in snapshot or has_link:
        return False
    return kept.keys().isdisjoint(copies) and not evicted.isdisjoint(copies)


def _copies(archive: SnapshotStore, snapshot: Record) -> dict[str, str]:
    """Each stored content that the snapshot needs, with the name of the file that it is a copy of."""
    entries = [entry for entry in snapshot["files"] + snapshot["staged"] if "secret" in entry]
    for path, pair in snapshot.get("call", {}).get("changes", {}).items():
        entries += [{**state, "path": path} for state in pair if "secret" in state]
    return {archive.contents.path(entry): entry.get("path") or entry["name"] for entry in entries}


def _total_limit(archive: SnapshotStore) -> int:
    return archive.workspace.config().number("undo.max_total_mb") << 20


def _files_in(store: Store, folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in store.entries(folder)]
