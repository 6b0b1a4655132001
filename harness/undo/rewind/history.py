"""The prompts of the sessions that worked in a work tree, each with its calls."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass, field

from harness.base import DAY_NS, disk
from harness.base.store import DATA, Store
from harness.text.ids import place_of_id
from harness.undo.journal import log, states
from harness.undo.rewind.plan import Choice
from harness.undo.snapshot_store import Record, SnapshotStore
from harness.workspace import Workspace
from harness.workspace.projects import data_folder


@dataclass
class Prompt:
    """`root` is the work tree that it was typed in. `calls` are the agent's, without rewinds and undos."""

    id: str
    time: int
    text: str
    session: str
    root: str
    calls: list[Record] = field(default_factory=list)

    @property
    def files(self) -> list[str]:
        """The files that it changed, without git's own."""
        pairs = [change for call in self.calls for change in call["changes"].items()]
        return sorted({path for path, pair in pairs if any(map(states.is_file, pair)) and "/.git/" not in path})

    @property
    def moved_git(self) -> bool:
        return any(call["repositories"] for call in self.calls)

    def changed(self, root: str) -> bool:
        """Whether it changed something in this work tree."""
        calls = [call for call in self.calls if any(disk.within(root, own) for own in call["roots"])]
        return any(disk.within(path, root) for call in calls for path in (*call["changes"], *call["repositories"]))


class History:
    """`calls` and `prompts` are of all those sessions, oldest first. A call has the data `folder` with its copies."""

    def __init__(self, workspace: Workspace, root: str) -> None:
        oldest = time.time_ns() - workspace.config().number("undo.max_age_days") * DAY_NS
        records = [record for record in _records(workspace, root) if record["time"] >= oldest]
        records.sort(key=lambda record: record["start" if log.is_call(record) else "time"])
        self.root = root
        self.calls = [record for record in records if log.is_call(record)]
        self.prompts = [prompt for prompt in _prompts(records) if prompt.root == root or prompt.changed(root)]

    def named(self, name: str) -> Prompt:
        ids = [prompt.id for prompt in self.prompts]
        return self.prompts[place_of_id(name, ids, "prompts", "harness rewind --list")]

    def since(self, prompt: Prompt) -> list[Record]:
        """The calls of the prompt, and all that followed them in its session.

        A rewind or an undo of earlier work is not among them: it stays. Nor is what such a rewind has taken back.
        """
        following = [call for call in self.calls if call["session"] == prompt.session and call["start"] >= prompt.time]
        undone = _undone(following)
        calls: list[Record] = []
        for call in following:
            if call.get("reach", prompt.time) >= prompt.time:
                calls.append(call)
            elif "choice" in call and call["id"] not in undone:
                calls = _left_by(Choice(**call["choice"]), calls)
        return calls

    def beside(self, prompt: Prompt) -> list[Record]:
        """The calls of other sessions that may have run at the same time."""
        return [call for call in self.calls if call["session"] != prompt.session and call["time"] >= prompt.time]


def _undone(calls: list[Record]) -> set[str]:
    """The ids of what was undone, by an undo that was not itself undone."""
    undone: set[str] = set()
    for call in reversed(calls):
        if "undoes" in call and call["id"] not in undone:
            undone.add(call["undoes"])
    return undone


def _left_by(choice: Choice, calls: list[Record]) -> list[Record]:
    """The parts of the calls that a rewind with this choice leaves in place."""
    left = []
    for call in calls:
        changes = {path: pair for path, pair in call["changes"].items() if not choice.wants(path)}
        repositories = call["repositories"] if choice.only else {}
        if changes or repositories:
            left.append({**call, "changes": changes, "repositories": repositories})
    return left


def _records(workspace: Workspace, root: str) -> list[Record]:
    """The records of each session that names the root. Its project may be another, or have changed on the way."""
    own, needle = data_folder(workspace, root), json.dumps(root).encode()
    archives = [SnapshotStore(workspace, folder) for folder in disk.subfolders(Store(workspace.home).path(DATA))]
    files = [(archive, path) for archive in archives for path in log.paths(archive)]
    sessions = {
        disk.name(path)
        for archive, path in files
        if disk.parent(archive.folder) == own or needle in disk.read_bytes(path, log.MAX_BYTES)
    }
    return [
        {**record, "folder": disk.parent(archive.folder)}
        for archive, path in files
        if disk.name(path) in sessions
        for record in log.read(archive, path)
    ]


def _prompts(records: list[Record]) -> list[Prompt]:
    """Calls from before a session's first recorded prompt count as one more, with no text."""
    prompts: list[Prompt] = []
    current: dict[str, Prompt] = {}
    for record in [record for record in records if not record.get(log.TAKES_BACK)]:
        session = record["session"]
        if not log.is_call(record):
            prompts.append(Prompt(record["id"], record["time"], record["prompt"], session, record["root"]))
            current[session] = prompts[-1]
            continue
        if session not in current:
            prompts.append(Prompt(record["id"], record["start"], "", session, ""))
            current[session] = prompts[-1]
        current[session].calls.append(record)
    return prompts
