"""Stored runs: `evidence/<id>.json` and `<id>.log` in the project's data folder."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.base.store import Store
from harness.plans.active import active_plan
from harness.text.display import cut
from harness.text.ids import place_of_id
from harness.workflow.complexity import FAILURES
from harness.workspace import Workspace
from harness.workspace.projects import data_folder

KEPT = 200
CHANGES_KEPT = 20
UNKNOWN_EXIT = -1
NOT_EXECUTABLE, NOT_FOUND, SIGNALLED = 126, 127, 128
INTERRUPTIONS = (1, 2, 15)  # SIGHUP, SIGINT and SIGTERM


class Record(NamedTuple):
    id: str
    started: float
    seconds: float
    task: str
    plan: str  # relative to the root: task ids recur from plan to plan
    command: str
    root: str
    folder: str  # relative to the root
    branch: str
    commit: str
    tree: str
    changed: list[str]  # files that changed during the run
    exit_code: int
    counts: dict[str, int]
    doubt: str = ""  # why the run is no evidence

    @property
    def finished(self) -> bool:
        return self.exit_code not in (NOT_EXECUTABLE, NOT_FOUND) and self.exit_code - SIGNALLED not in INTERRUPTIONS

    def tally(self) -> str:
        return ", ".join(f"{count} {kind}" for kind, count in self.counts.items() if count or kind == "passed")

    def short_command(self) -> str:
        return cut(" ".join(self.command.split()), 120)

    def summary(self) -> str:
        tally = f" with {self.tally()}" if self.counts else ""
        return f"`{self.short_command()}` exited {self.exit_code}{tally} (run {self.id})"


def folder(workspace: Workspace, root: str, create: bool = False) -> str:
    return data_folder(workspace, root, create) + "/evidence"


def load(workspace: Workspace, root: str) -> list[Record]:
    """The runs of all the repository's worktrees, oldest first. A damaged one is no evidence."""
    store, place = Store(workspace.home), folder(workspace, root)
    types = Record("", 0.0, 0.0, "", "", "", "", "", "", "", "", [], 0, {})
    found = []
    for name in disk.entries(place):
        if name.endswith(".json"):
            fields = store.record(f"{place}/{name}", changed=(list, str), counts=(dict, int))
            values = [fields.get(field, Record._field_defaults.get(field)) for field in Record._fields]
            if list(map(type, values)) == list(map(type, types)) and f"{values[0]}.json" == name:
                found.append(Record._make(values))
    return sorted(found, key=lambda run: run.started + run.seconds)


def save(workspace: Workspace, record: Record, log: str) -> None:
    store, place = Store(workspace.home), folder(workspace, record.root, create=True)
    store.write(f"{place}/{record.id}.log", log.encode("utf-8", "replace"))
    store.write(f"{place}/{record.id}.json", json.dumps(record._asdict()).encode() + b"\n")
    runs = load(workspace, record.root)
    failed: dict[str, list[str]] = {}
    for run in runs[-KEPT:]:
        if run.task and run.exit_code and run.finished:
            failed.setdefault(run.plan, []).append(run.task)
    store.write(f"{disk.parent(place)}/{FAILURES}", json.dumps(failed).encode())
    for old in runs[:-KEPT]:
        for suffix in ("json", "log"):
            with suppress(FileNotFoundError):  # a parallel run was first
                os.unlink(f"{place}/{old.id}.{suffix}")


def log_of(workspace: Workspace, root: str, record: Record) -> str:
    return disk.read_text(f"{folder(workspace, root)}/{record.id}.log")


def find(runs: list[Record], id: str) -> Record:
    """The run with this id or start of one; the latest if `id` is empty."""
    if not runs:
        raise UserError("No run is stored. Make one with: harness evidence collect")
    return runs[place_of_id(id, [run.id for run in runs], "runs", "harness evidence list") if id else -1]


def task_named(workspace: Workspace, root: str, task_id: str) -> tuple[str, str]:
    """The id as the plan spells it, and the plan's file. With no plan, any id will do."""
    plan = active_plan(workspace, root) if task_id else None
    return (plan.task(task_id).id, disk.relative(plan.path, root)) if plan else (task_id, "")


def of_task(workspace: Workspace, root: str, runs: list[Record], task_id: str) -> list[Record]:
    if not any(run.task for run in runs):  # which spares reading the plan
        return []
    try:
        task, plan = task_named(workspace, root, task_id)
    except UserError:  # no longer in the active plan
        task, plan = task_id, ""
    return [run for run in runs if run.task == task and (not plan or run.plan in (plan, ""))]
