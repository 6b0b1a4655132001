"""A project's `undo/` folder: a JSON file for each snapshot, and contents by hash. It takes no lock."""

from __future__ import annotations

import posix
import time
from _blake2 import blake2b  # `hashlib` would load OpenSSL

from harness.base import disk, quickjson
from harness.base.draft import Draft
from harness.base.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict

    from harness.workspace import Workspace

    Record = Dict[str, Any]
else:
    Record = dict

HOUR_NS = 3600 * 10**9
SECRET_NS = 24 * HOUR_NS
CHUNK = 1 << 20
LINK_MARK = "-> "
FIELDS = {
    "id": str,
    "time": int,
    "main": str,
    "roots": (list, str),
    **dict.fromkeys(("files", "staged", "refs"), (list, dict)),
}


def hash_of(path: str, copy_to: int | None = None) -> str:
    """A file's hash. It is copied on the way, so that the two agree even if the file is being written."""
    digest = blake2b(digest_size=20)
    source = posix.open(path, posix.O_RDONLY | posix.O_NOFOLLOW | posix.O_NONBLOCK)
    try:
        while chunk := posix.read(source, CHUNK):
            digest.update(chunk)
            if copy_to is not None:
                disk.write_all(copy_to, chunk)
    finally:
        posix.close(source)
    return digest.hexdigest()


def state_of(path: str) -> str:
    """What is at `path`, in a form to compare: a content hash, a link's target, or nothing."""
    kind = disk.kind(path)
    if kind == disk.FILE:
        return hash_of(path)
    if kind == disk.LINK:
        return LINK_MARK + posix.readlink(path)
    return "other" if kind else ""


def paths_in(snapshot: Record) -> list[str]:
    staged = [disk.join(entry["root"], entry["name"]) for entry in snapshot["staged"]]
    return list(dict.fromkeys([*[entry["path"] for entry in snapshot["files"]], *staged]))


class SnapshotStore:
    def __init__(self, workspace: Workspace, data_folder: str) -> None:
        self.workspace = workspace
        self.store = Store(workspace.home)
        self.folder = data_folder + "/undo"
        self.added = 0

    def content_path(self, entry: Record) -> str:
        return f"{self.folder}/{'secrets' if entry.get('secret') else 'objects'}/{entry['state']}"

    def keep_file(self, path: str, secret: bool) -> Record:
        """The entry for what is at `path` now, with a file's content stored."""
        found = disk.status(path)
        if not found or found.st_mode & disk.TYPE_BITS != disk.FILE:
            return {"path": path, "state": state_of(path)}
        self.store.check_format()
        entry = {"path": path, "mode": found.st_mode & 0o7777, "secret": secret}
        with Draft(self.store.folder(self.folder + ("/secrets" if secret else "/objects"))) as draft:
            entry["state"] = hash_of(path, draft.descriptor)
            draft.commit(self.content_path(entry))  # also over an equal one, which makes it young again
        self.added += found.st_size
        return entry

    def keep_bytes(self, data: bytes, secret: bool) -> Record:
        entry = {"state": blake2b(data, digest_size=20).hexdigest(), "secret": secret}
        self.store.write(self.content_path(entry), data)
        self.added += len(data)
        return entry

    def add(self, snapshot: Record) -> str:
        """Store a snapshot and return its id. It is written last and in one step, so one that is seen is whole."""
        now = time.time_ns()
        name = time.strftime("%Y%m%d-%H%M%S", time.localtime(now // 10**9)) + "-" + posix.urandom(3).hex()
        record = {"id": name, "time": now, "main": self._main_tree(), **snapshot}
        self.store.write(self.path(name), quickjson.dumps(record).encode())
        self.store.append(self.folder + "/usage", str(self.added))
        self.added = 0
        self.prune_if_due()
        return name

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}.json"

    def _main_tree(self) -> str:
        return str(self.store.record(disk.parent(self.folder) + "/repo.json", root=str).get("root", ""))

    def snapshots(self) -> list[Record]:
        """The snapshots, newest first. `after` has each file's state when the call ended, if that was seen."""
        found = []
        main = self._main_tree()
        for name in self.store.entries(self.folder):
            snapshot = self.store.record(f"{self.folder}/{name}", **FIELDS) if name.endswith(".json") else {}
            if snapshot.keys() >= FIELDS.keys() and "/" not in snapshot["id"]:
                snapshot["after"] = self.store.record(f"{self.folder}/{snapshot['id']}.after")
                has_moved = main and snapshot["main"] not in ("", main)
                found.append(_moved(snapshot, snapshot["main"], main) if has_moved else snapshot)
        return sorted(found, key=lambda snapshot: -snapshot["time"])

    def prune_if_due(self) -> None:
        """Prune once an hour, or when `usage`, which sums up what was added since the last time, is past the limit."""
        usage = self.store.read(self.folder + "/usage").split()
        if not usage:
            return
        limit = self.workspace.config().number("undo.max_total_mb") << 20
        is_stale = time.time_ns() - disk.modified(self.folder + "/pruned") > HOUR_NS
        if is_stale or sum(int(size) for size in usage if size.isdecimal()) > limit:
            self.prune()

    def prune(self) -> None:
        self.store.check_format()
        config, now = self.workspace.config(), time.time_ns()
        limit = config.number("undo.max_total_mb") << 20
        oldest = now - config.number("undo.max_age_days") * 24 * HOUR_NS
        kept: set[str] = set()
        total = 0
        # Content that is newer than this may belong to a snapshot that another process is still taking.
        unclaimed_before = now - HOUR_NS
        for index, snapshot in enumerate(self.snapshots()):
            taken = disk.modified(self.path(snapshot["id"]))
            paths = self._contents(snapshot, with_secrets=now - taken < SECRET_NS) - kept
            size = sum(map(disk.size, paths))
            if taken < oldest or (index and total + size > limit):
                disk.remove(self.path(snapshot["id"]), f"{self.folder}/{snapshot['id']}.after")
                unclaimed_before, limit = max(unclaimed_before, taken), 0
            else:
                kept |= paths
                total += size
        self._remove_unclaimed(kept, unclaimed_before, now)
        try:
            self.store.write(self.folder + "/usage", b"%d\n" % total)
            self.store.write(self.folder + "/pruned", b"")
        except OSError:  # on a full disk, it is only due again sooner
            pass

    def _contents(self, snapshot: Record, with_secrets: bool) -> set[str]:
        entries = [entry for entry in snapshot["files"] + snapshot["staged"] if "secret" in entry]
        return {self.content_path(entry) for entry in entries if with_secrets or not entry["secret"]}

    def _remove_unclaimed(self, kept: set[str], unclaimed_before: int, now: int) -> None:
        """Remove the contents that no snapshot needs, and the notes of calls that ended long ago."""
        for folder in (self.folder + "/objects", self.folder + "/secrets", self.store.path("cache/undo")):
            before = unclaimed_before if folder.startswith(self.folder) else now - SECRET_NS
            paths = {f"{folder}/{name}" for name in self.store.entries(folder)}
            disk.remove(*[path for path in paths - kept if disk.modified(path) <= before])


def _moved(value: Any, old: str, new: str) -> Any:
    """A snapshot of a repository that has been moved since, with its paths as they are now."""
    if isinstance(value, dict):
        return {_moved(key, old, new): _moved(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_moved(item, old, new) for item in value]
    return new + value[len(old) :] if isinstance(value, str) and disk.within(value, old) else value
