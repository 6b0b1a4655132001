"""A project's saves. Each is a folder, filled as a draft and then renamed, so it is whole or absent."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from typing import Any, NamedTuple, Sequence

from harness import UserError
from harness.base import HOUR, disk
from harness.base.store import Store
from harness.sessions import PLANNED, TURN
from harness.sessions.requests import sorted_out
from harness.text.ids import place_of_id
from harness.workspace import Workspace
from harness.workspace.projects import data_folder, repo_id

ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")
HANDOVER, PLAN, RESTORED, DRAFT = "handover.json", "plan.md", "restored", ".draft-"
PLAIN, PACKED = "transcript.jsonl", "transcript.jsonl.gz"
DRAFT_SECONDS = HOUR
RECOVERED = "recovered"  # the reason for a save made from what a killed session left
LISTS = ("instructions", "todos", "files", "follow_ups", "standing", "commits")
TEXTS = ("goal", "task", "plan_title", "plan_state", "plan_outline", "last_reply", "last_words", "transcript")
SHAPES = {"uncommitted": (dict, str), **dict.fromkeys(LISTS, (list, str)), **dict.fromkeys(TEXTS, str)}


class Save(NamedTuple):
    """A hand-over. `uncommitted` has a stamp for each file, by which a later change to it is told."""

    id: str
    session: str
    time: float
    reason: str
    note: str
    root: str
    branch: str
    commit: str
    uncommitted: dict[str, str]
    goal: str  # the first request
    instructions: list[str]  # the latest after it
    todos: list[str]
    todos_done: int
    next_task: str
    files: list[str]
    last_test: str
    last_reply: str  # the latest long one
    transcript_bytes: int
    # Saves of earlier releases lack the rest.
    transcript: str = ""
    task: str = ""  # the request in hand; empty while the plan is the task
    follow_ups: Sequence[str] = ()
    standing: Sequence[str] = ()
    plan_title: str = ""
    plan_state: str = ""  # approved or proposed
    plan_outline: str = ""
    commits: Sequence[str] = ()
    reply_is_older: bool = False  # than the task
    last_words: str = ""  # a short reply after `last_reply`
    is_answered: bool = False  # the agent had ended its turn
    is_committed: bool = False  # no edit and no new task came after its last commit

    @property
    def subject(self) -> str:
        """What it is about. Empty for a session that only ran a command such as /harness-status."""
        subjects = [self.note, self.task, self.plan_title, self.goal, self.next_task, *self.todos]
        return next(filter(None, subjects), ", ".join(self.files))

    @property
    def is_provisional(self) -> bool:
        """Whether it only stands in until the session's next save."""
        return self.reason in (TURN, RECOVERED)

    @property
    def is_finished(self) -> bool:
        """Whether there is evidence of it: its plan moved on, or nothing is open after its last todo or its commit."""
        if self.reason == PLANNED:
            return True
        is_open = self.todos or self.next_task or self.uncommitted or self.last_test.startswith("failed")
        asks = (self.last_words or self.last_reply).endswith("?")
        has_last_word = self.reason == "end" and self.is_answered and not asks
        return bool(self.todos_done or (self.is_committed and has_last_word)) and not is_open


class SaveStore:
    def __init__(self, workspace: Workspace, root: str) -> None:
        self.workspace, self.root = workspace, root
        self.config = workspace.config(root)
        self.store = Store(workspace.home)
        self.repository = workspace.repository(root) if workspace.work_tree(root) else None
        self.branch = self.repository.checkout().branch if self.repository else ""
        self.moved = self.config.text("session.storageRoot")
        project = f"{self.moved}/{repo_id(workspace, root)}" if self.moved else data_folder(workspace, root)
        self.folder = project + "/sessions"

    def path(self, save: Save, name: str = "") -> str:
        return f"{self.folder}/{save.id}/{name}".rstrip("/")

    def draft(self, name: str) -> str:
        if not self.moved:
            data_folder(self.workspace, self.root, create=True)
        return self.store.folder(f"{self.folder}/{DRAFT}{name}")

    def listed(self) -> list[Save]:
        """The saves, newest first. A damaged one is passed over."""
        found = [self.load(name) for name in disk.entries(self.folder) if ID.fullmatch(name)]
        return sorted(filter(None, found), key=lambda save: -save.time)

    def latest_of(self, session: str) -> Save | None:
        return next((save for save in self.listed() if save.session == session), None)

    def load(self, name: str) -> Save | None:
        record: dict[str, Any] = {**self.store.record(f"{self.folder}/{name}/{HANDOVER}", **SHAPES), "id": name}
        try:
            fields = {field: record[field] for field in Save._fields if field in record}
            save = Save(**fields)._replace(time=float(record["time"]))
        except (KeyError, TypeError, ValueError):
            return None
        return save if "task" in record else _upgraded(save)

    def plan_of(self, save: Save) -> str:
        return disk.read_text(self.path(save, PLAN))

    def is_restored(self, save: Save) -> bool:
        return bool(disk.kind(self.path(save, RESTORED)))

    def find(self, prefix: str) -> Save:
        names = sorted(filter(ID.fullmatch, disk.entries(self.folder)), reverse=True)
        name = names[place_of_id(prefix, names, "saves", "harness session list --all")]
        save = self.load(name)
        if not save:
            raise UserError(f"{self.folder}/{name}/{HANDOVER} is damaged. Pick another: harness session list")
        return save

    def superseded(self, session: str) -> list[Save]:
        """The session's running saves that a later save has replaced."""
        own = [save for save in self.listed() if save.session == session]
        return [save for save in own[1:] if save.is_provisional and not self.is_restored(save)]

    def size(self, save: Save) -> int:
        files = [disk.status(self.path(save, name)) for name in disk.entries(self.path(save))]
        return sum(file.st_size for file in files if file)

    def facts(self, save: Save) -> dict[str, object]:
        """The save as `--json` prints it."""
        whereabouts = {"path": self.path(save), "bytes": self.size(save)}
        return {**save._asdict(), "uncommitted": list(save.uncommitted), **whereabouts}

    def surplus(self, keep: int | None = None, hours: float | None = None, noted: bool = False) -> list[Save]:
        """What a clean-up removes, oldest first. With neither `keep` nor `hours`, the settings decide."""
        room = float("inf")
        if keep is None and hours is None:
            keep = max(1, self.config.number("session.keepRecentSessions"))
            hours = self.config.number("session.maxHistoryAgeDays") * 24
            room = self.config.number("session.maxStorageMB") << 20
        saves, chosen = self.listed(), []
        total = sum(map(self.size, saves))
        for save in reversed(saves[keep or 0 :]):
            if (noted or not save.note) and (not hours or time.time() - save.time > hours * HOUR or total > room):
                chosen.append(save)
                total -= self.size(save)
        return chosen

    def remove(self, saves: list[Save]) -> None:
        """Remove these saves, and what killed ones have left behind."""
        self.store.refuse_links(self.folder)
        for name in disk.entries(self.folder):
            path = f"{self.folder}/{name}"
            if name.startswith(DRAFT) and time.time() - disk.modified(path) / 1e9 > DRAFT_SECONDS:
                discard(path)
        for save in saves:
            doomed = f"{self.folder}/{DRAFT}{save.id}"
            try:
                os.rename(self.path(save), doomed)
            except FileNotFoundError:  # a parallel clean-up was first
                continue
            discard(doomed)


def _upgraded(save: Save) -> Save:
    """A save of an earlier release, with its messages sorted as they are today."""
    said = sorted_out([save.goal, *save.instructions])
    return save._replace(
        goal=said.goal,
        instructions=said.instructions,
        task=said.task,
        follow_ups=said.follow_ups,
        standing=said.standing,
    )


def discard(folder: str) -> None:
    """Remove a save's folder, which holds only files. What cannot be removed is left for the next clean-up."""
    with suppress(OSError):
        for name in disk.entries(folder) if disk.kind(folder) == disk.FOLDER else ():
            os.unlink(f"{folder}/{name}")
        os.rmdir(folder)
