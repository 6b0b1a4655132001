"""OpenCode's sessions as transcripts. The path of one is that of the database, a slash and the session's id."""

from __future__ import annotations

import re
import sys
from collections import Counter
from contextlib import suppress
from typing import Iterable, Iterator

from harness.base import disk
from harness.clients.model import exit_error
from harness.clients.opencode.database import Database
from harness.clients.opencode.payloads import as_typed, common_call
from harness.clients.transcript_calls import items_in, settled, started_in, typed
from harness.clients.transcript_model import (
    Call,
    Compaction,
    Extent,
    Item,
    Origin,
    Record,
    Start,
    Text,
    Transcripts,
    Usage,
)
from harness.workspace import Workspace

DATABASE = re.compile(r"opencode[\w.-]*\.db")  # a preview build has one of its own
SESSION = re.compile(r"/.*/ses_[\w-]+")
BLOCKED = re.compile(r"(?:BLOCKED|ASK) \[")  # nothing but its words marks an error as a plugin's
REJECTED = ("The user rejected permission", "The user has specified a rule", "Tool execution aborted")


class OpenCodeTranscripts(Transcripts):
    def __init__(self) -> None:
        self.databases: dict[str, Database] = {}
        self.reported: set[str] = set()

    def files(self, workspace: Workspace, trees: list[str], with_archived: bool = True) -> list[str]:
        found = []
        for path in _databases(workspace):
            try:
                sessions = self._database(path).sessions().values()
            except OSError as error:
                self._report(path, error)
            else:
                found += [f"{path}/{session.id}" for session in sessions if not session.parent]
        return list(filter(self.keeps, found))

    def _report(self, path: str, error: OSError) -> None:
        if path not in self.reported:
            self.reported.add(path)
            print(
                f"harness: {path} could not be read ({error.strerror}), so its sessions are left out.", file=sys.stderr
            )

    def _database(self, path: str) -> Database:
        return self.databases.setdefault(path, Database(path))

    def keeps(self, path: str) -> bool:
        return bool(SESSION.fullmatch(path))

    def lines(self, path: str) -> Iterator[bytes]:
        return self._database(disk.parent(path)).lines(disk.name(path))

    def extent(self, path: str) -> Extent | None:
        with suppress(OSError):
            size, changed = self._database(disk.parent(path)).extent(disk.name(path))
            return Extent(size, changed * 1_000_000)
        return None

    def start(self, workspace: Workspace, path: str) -> Start:
        with suppress(OSError):
            session = self._database(disk.parent(path)).session(disk.name(path))
            return started_in(workspace, session.folder, bool(session.parent))
        return Start()

    def is_own(self, first_line: bytes) -> bool:
        return first_line.startswith(b'{"opencode": ')

    def subagent_files(self, path: str) -> list[str]:
        database = self._database(disk.parent(path))
        return [f"{database.path}/{name}" for name in database.descendants(disk.name(path))]

    def session_of(self, path: str) -> str:
        return disk.name(path) if self.keeps(path) else ""

    def items(self, lines: Iterable[bytes], skipped: Counter[str], with_hooks: bool) -> Iterator[Item]:
        return items_in(lines, _Session().take, skipped)


def _databases(workspace: Workspace) -> list[str]:
    folder = (workspace.env.get("XDG_DATA_HOME") or workspace.home + "/.local/share") + "/opencode"
    names = {*filter(DATABASE.fullmatch, disk.entries(folder)), workspace.env.get("OPENCODE_DB", "")}
    paths = sorted({disk.join(folder, name) for name in names})
    return [path for path in paths if disk.kind(path, follow=True) == disk.FILE]


class _Session:
    """In version 1 a message's parts are rows that follow it. In version 2 they are inside it."""

    def __init__(self) -> None:
        self.at = Origin()
        self.version = 0
        self.message_id = ""
        self.role = ""

    def take(self, record: Record) -> Iterator[Item]:
        if isinstance(record, dict):
            self.version = record["opencode"]
            self.at = Origin(record["session"], 0, record["cwd"], "", record["is_subagent"])
            return
        row_id, kind, milliseconds, data = record
        self.at = self.at._replace(time=milliseconds / 1000)
        if kind == "part":
            yield from self._part(data, row_id)
        else:
            yield from self._message(data["role"] if kind == "message" else kind, data, row_id)

    def _message(self, role: str, message: Record, message_id: str) -> Iterator[Item]:
        self.message_id, self.role = message_id, "summary" if message.get("summary") is True else role
        if role == "compaction":
            yield Compaction(self.at, str(message.get("reason") or ""), 0)
        elif role == "user":
            yield from typed(self.at, as_typed(message.get("text") or ""), message_id)
        elif role == "assistant":
            for part in message.get("content") or ():
                yield from self._part(part, message_id)
            if message.get("tokens"):
                yield _usage(self.at, message, message_id)

    def _part(self, part: Record, part_id: str) -> Iterable[Item]:
        if part["type"] == "tool":
            return self._calls(part)
        if part["type"] == "compaction":
            return [Compaction(self.at, "auto" if part.get("auto") else "manual", 0)]
        if part["type"] != "text" or part.get("synthetic") or not part["text"].strip():
            return []
        if self.role == "user":
            return typed(self.at, as_typed(part["text"]), part_id)
        return [Text(self.at, part["text"])] if self.role == "assistant" else []

    def _calls(self, part: Record) -> list[Call]:
        state = part["state"]
        name, call_id = (part["tool"], part["callID"]) if self.version == 1 else (part["name"], part["id"])
        tool, given = common_call(name, state.get("input"), self.version)
        fields = given if isinstance(given, dict) else {}
        if tool == "Grep":
            fields = {**fields, "output_mode": "content"}
        elif tool == "Skill":
            fields = {"skill": fields.get("name") or fields.get("id")}
        moments = state.get("time") or part.get("time") or {}
        ended = moments.get("end") or moments.get("completed")
        at = self.at._replace(time=ended / 1000) if ended else self.at
        call = Call(at, str(call_id), tool, fields, *_outcome(state), reply=self.message_id)
        is_new = (state.get("metadata") or {}).get("exists") is False or call.result.startswith("Created file")
        return settled(call, is_new and tool == "Write")


def _usage(at: Origin, message: Record, message_id: str) -> Usage:
    tokens, model = message["tokens"], message.get("modelID") or message["model"]["id"]
    output, cache = int(tokens["output"]) + int(tokens.get("reasoning") or 0), tokens["cache"]
    return Usage(at, message_id, str(model), int(tokens["input"]), output, int(cache["write"]), int(cache["read"]))


def _outcome(state: Record) -> tuple[str, str]:
    """How the call ended, and its result."""
    if state["status"] == "error":
        error = state["error"]
        message = error if isinstance(error, str) else str(error["message"])
        if BLOCKED.match(message):
            return "blocked", message
        return "rejected" if message.startswith(REJECTED) else "failed", message
    if state["status"] != "completed":
        return "unanswered", ""
    code = (state.get("metadata") or {}).get("exit")
    texts = [part["text"] for part in state.get("content") or () if "text" in part]
    output = str(state.get("output") or "\n".join(text for text in texts if text != f"Exited with code {code}"))
    return ("failed", exit_error(code, output)) if code else ("ok", output)
