"""The journal's files: one for each session, in its project's `undo/journal/`, with a line for each prompt and call.

A prompt has an `id`, a `time`, its `prompt` and the `root` that it was typed in. A call has an `id`, its `start` and
`time` of end, its `command` and `roots`, the `changes` by path, and the `repositories` that moved, by root.

A rewind or an undo is logged as a call that `takes_back`. Its `reach` is the time of the earliest work that it is
about. A rewind has the `choice` of paths that it was given, and an undo the id of the snapshot that it `undoes`.
"""

from __future__ import annotations

from harness.base import disk, quickjson
from harness.base.store import digest, has_fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.undo.snapshot_store import Record, SnapshotStore

JOURNAL = "journal"
MAX_BYTES = 1 << 30
MAX_TEXT = 300
TAKES_BACK = "takes_back"
OWN_CALL: Record = {TAKES_BACK: True, "exact": True, "repositories": {}}  # the fields of a rewind or an undo
SHAPES = {"id": str, "time": int, "session": str}
CALL_SHAPES = {
    "start": int,
    "command": str,
    "roots": (list, str),
    "changes": (dict, list),
    "repositories": (dict, dict),
}


def path_of(archive: SnapshotStore, session: str) -> str:
    return f"{archive.folder}/{JOURNAL}/{digest(session)}.jsonl"


def paths(archive: SnapshotStore) -> list[str]:
    folder = f"{archive.folder}/{JOURNAL}"
    return [f"{folder}/{name}" for name in archive.store.entries(folder) if name.endswith(".jsonl")]


def add(archive: SnapshotStore, record: Record, once: str = "") -> None:
    line = quickjson.dumps({**record, "main": archive.main_tree()})
    archive.store.append(path_of(archive, record["session"]), line, once)


def read(archive: SnapshotStore, path: str) -> list[Record]:
    """The records of a file, oldest first. One that a repeated hook wrote twice counts once."""
    found = {}
    for record in quickjson.records(disk.read_text(path, MAX_BYTES)):
        if _is_whole(record):
            found[record["id"]] = archive.as_moved(record)
    return sorted(found.values(), key=lambda record: record["time"])


def _is_whole(record: Record) -> bool:
    if not is_call(record):
        return has_fields(record, **SHAPES, prompt=str, root=str)
    return has_fields(record, **SHAPES, **CALL_SHAPES) and all(len(pair) == 2 for pair in record["changes"].values())


def is_call(record: Record) -> bool:
    return "changes" in record


def undoing(snapshot: Record) -> Record:
    """The fields that say what an undo of the snapshot takes back."""
    return {"undoes": snapshot["id"], "reach": snapshot.get("reach", snapshot["time"])}
