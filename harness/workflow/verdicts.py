"""What reviews have said of a branch and of its tasks: `reviews/<key>.json` in the project's data folder."""

from __future__ import annotations

import glob
import json
import re
import time
from typing import NamedTuple

from harness.base import DAY_NS, disk
from harness.base.store import Store, digest
from harness.plans.model import Plan, Task
from harness.sessions import SESSION
from harness.workflow.evidence.tree import tree_of
from harness.workspace.projects import data_folder
from harness.workspace.redactor import redactor_for
from harness.workspace.repository import Repository

APPROVE, REQUEST_CHANGES, STALE = "approve", "request-changes", "stale"
LONGEST_NOTES = 6000  # characters: they must fit into the next brief
ANSWER = re.compile(r"^[ *_`#]*(?:(?i:verdict)[ *_`:]*)?(APPROVE|REQUEST[_ -]CHANGES)", re.MULTILINE)


class Verdict(NamedTuple):
    verdict: str = ""  # empty before the first
    time: int = 0
    tree: str = ""  # the fingerprint of the files that it was given for
    notes: str = ""
    refusals: tuple[str, ...] = ()  # the notes of each round since the last approval


class Reading(NamedTuple):
    """The latest reviewer's turn, which the lead's verdict then follows."""

    tree: str = ""  # the fingerprint of the files in its brief
    session: str = ""
    reply: str = ""


class Verdicts:
    """The verdicts on the branch that `repository` has checked out. With no task, a method means the whole branch."""

    def __init__(self, repository: Repository, plan: Plan | None = None) -> None:
        self.repository, self.workspace = repository, repository.workspace
        self.store, self.branch = Store(self.workspace.home), repository.checkout().branch
        self.plan_name = disk.relative(plan.path, repository.root) if plan else ""
        self.folder = f"{data_folder(self.workspace, repository.root)}/reviews"

    def of(self, task: Task | None = None) -> Verdict:
        record = self.store.record(self._path(task), verdict=str, time=int, tree=str, notes=str, refusals=(list, str))
        refusals = tuple(record.get("refusals", ()))
        notes = record.get("notes", refusals[-1] if refusals else "")
        return Verdict(record.get("verdict", ""), record.get("time", 0), record.get("tree", ""), notes, refusals)

    def save(self, task: Task | None, verdict: Verdict) -> None:
        record = {"task": task.id if task else "", **verdict._replace(time=int(time.time()))._asdict()}
        self._write(self._path(task), {**record, "branch": self.branch})
        remove_old(self.repository, self.folder)

    def reading(self) -> Reading:
        return self._reading_at(self._reading_path())

    def begin_reading(self) -> None:
        session = self.workspace.env.get(SESSION, "")
        self._write(self._reading_path(), Reading(tree_of(self.repository), session)._asdict())

    def keep_reply(self, session: str, reply: str) -> None:
        """Add a reply to the session's latest reading, which may be of another work tree than the hook's."""
        folder, own = disk.parent(self._reading_path()), self._reading_path()
        readings = {path: self._reading_at(path) for path in glob.glob(f"{glob.escape(folder)}/*.json")}
        paths = [path for path, one in readings.items() if one.session == session or (path == own and not one.session)]
        if paths:
            path = max(paths, key=disk.modified)
            kept = readings[path]._replace(reply=redactor_for(self.workspace).text(reply, LONGEST_NOTES))
            self._write(path, kept._asdict())

    def _reading_at(self, path: str) -> Reading:
        record = self.store.record(path, tree=str, session=str, reply=str)
        return Reading._make(record.get(field, "") for field in Reading._fields)

    def _reading_path(self) -> str:
        return f"{self.folder}/readings/{digest(self.branch)}.json"

    def _path(self, task: Task | None) -> str:
        key = "\n".join([self.branch, self.plan_name, task.id]) if task else self.branch
        return f"{self.folder}/{digest(key)}.json"

    def _write(self, path: str, record: dict[str, object]) -> None:
        data_folder(self.workspace, self.repository.root, create=True)
        self.store.write(path, json.dumps(record).encode())


def remove_old(repository: Repository, folder: str) -> None:
    """Remove the verdicts in a folder that are a month old and whose branch is gone, and all that are a year old."""
    store, now = Store(repository.workspace.home), time.time_ns()
    paths = [f"{folder}/{name}" for name in store.entries(folder) if name.endswith(".json")]
    old = [path for path in paths if now - disk.modified(path) > 30 * DAY_NS]
    branches = {path: store.record(path, branch=str).get("branch", "") for path in old}
    gone = {branch for branch in set(branches.values()) if branch and not repository.has_ref("refs/heads/" + branch)}
    disk.remove(*[path for path in old if branches[path] in gone or now - disk.modified(path) > 365 * DAY_NS])


def asks_for_changes(reply: str) -> bool:
    """Whether the first line of a reviewer's reply that gives a verdict gives REQUEST_CHANGES."""
    found = ANSWER.search(reply)
    return bool(found and found[1] != "APPROVE")


def branch_verdict(repository: Repository) -> str:
    """APPROVE, REQUEST_CHANGES, STALE for an approval of files that have changed since, or empty for no review."""
    last = Verdicts(repository).of()
    return STALE if last.verdict == APPROVE and last.tree != tree_of(repository) else last.verdict
