"""Gemini CLI's transcripts. A message is written again, under the same id, each time that it grows."""

from __future__ import annotations

import json
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import Iterable, Iterator

from harness.base import disk, times
from harness.clients.gemini.payloads import SHELL, common_call, typed_prompt
from harness.clients.gemini.results import command_outcome
from harness.clients.model import OTHER_SHAPE, Client
from harness.clients.transcript_calls import has_own_field, items_in, settled, started_in, typed
from harness.clients.transcript_model import Call, Compaction, Item, Origin, Record, Start, Text, Transcripts, Usage
from harness.clients.transcript_search import files_below, files_in
from harness.workspace import Workspace

CHAT = re.compile(r"(?P<project>.*/tmp/[^/]+)/chats/(?:session-[^/]+|(?P<parent>[^/]+)/.+)\.jsonl")
PLACE = "$harness"  # the key of a line that we add, with what only the file's place tells
FROM_THE_CLIENT = ("<session_context>", "System: ")
SUMMARY = "<state_snapshot"
BLOCKED = "Tool execution blocked: "
ENDED = ("success", "error", "cancelled")


class GeminiTranscripts(Transcripts):
    def __init__(self, client: Client) -> None:
        self.client = client

    def files(self, workspace: Workspace, trees: list[str], with_archived: bool = True) -> list[str]:
        projects = disk.subfolders(self.client.folder(workspace) + "/tmp")
        return [path for project in projects for path in files_in(project + "/chats") if self.keeps(path)]

    def keeps(self, path: str) -> bool:
        return bool(CHAT.fullmatch(path))

    def lines(self, path: str) -> Iterator[bytes]:
        """The file's lines, with its place after the header: no record names the folder, or a subagent's parent."""
        lines = super().lines(path)
        yield from islice(filter(bytes.strip, lines), 1)
        yield json.dumps({PLACE: _place_of(path)}).encode()
        yield from lines

    def start(self, workspace: Workspace, path: str) -> Start:
        folder, parent = _place_of(path)
        return started_in(workspace, folder, bool(parent))

    def is_own(self, first_line: bytes) -> bool:
        return has_own_field(first_line, b'"projectHash":')

    def subagent_files(self, path: str) -> list[str]:
        session = self.session_of(path)
        return sorted(files_below(f"{disk.parent(path)}/{session}")) if session else []

    def session_of(self, path: str) -> str:
        """From the header, since the name has only the start of it."""
        with suppress(OSError, StopIteration, *OTHER_SHAPE):
            header = next(self.lines(path)) if self.keeps(path) else b""
            session = json.loads(disk.decode(header))["sessionId"]
            return session if re.fullmatch(r"[\w-]+", session) else ""
        return ""

    def items(self, lines: Iterable[bytes], skipped: Counter[str], with_hooks: bool) -> Iterator[Item]:
        session = _Session()
        yield from items_in(lines, session.take, skipped)
        yield from session.held
        yield from (call for calls in session.open_calls.values() for call in calls)


def _place_of(path: str) -> tuple[str, str]:
    """The folder that the session started in and, of a subagent's, the parent session."""
    with suppress(OSError):
        if chat := CHAT.fullmatch(path):
            with open(chat["project"] + "/.project_root", "rb") as file:
                return disk.decode(file.read()).strip(), (chat["parent"] or "")
    return "", ""


class _Session:
    def __init__(self) -> None:
        self.at = Origin()
        self.given_out: set[tuple[str, str]] = set()
        self.open_calls: dict[str, list[Call]] = {}
        self.held: list[Item] = []  # prompts, until it is clear that they are not copies
        self.has_summary = False

    def take(self, record: Record) -> Iterator[Item]:
        if PLACE in record:
            folder, parent = record[PLACE]
            self.at = self.at._replace(cwd=str(folder), session=str(parent) or self.at.session)
        elif "projectHash" in record:
            self.at = self.at._replace(session=str(record["sessionId"]), in_subagent=record.get("kind") == "subagent")
        elif record.get("type") == "user":
            self._hold(record)
        elif record.get("type") == "gemini" and not isinstance(record["content"], str):
            return  # a copy: in a reply of its own, the content is text
        else:
            yield from self._release(record)
            if record.get("type") == "gemini":
                yield from self._reply(record)

    def _release(self, record: Record) -> list[Item]:
        """A compaction writes its summary, then copies of the messages that it keeps, and then removes the old ones."""
        held, has_summary, self.held, self.has_summary = self.held, self.has_summary, [], False
        is_rewritten = "removeIds" in record.get("$patch", ())
        return [Compaction(self.at, "", 0)] if has_summary and is_rewritten else held

    def _is_new(self, kind: str, record: Record) -> bool:
        key = kind, str(record["id"])
        is_new = key not in self.given_out
        self.given_out.add(key)
        return is_new

    def _hold(self, message: Record) -> None:
        self.at = self.at._replace(time=times.from_stamp(message["timestamp"]))
        content = message.get("displayContent") or message["content"]
        parts = [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]
        text = typed_prompt("\n".join(parts))
        self.has_summary |= SUMMARY in text
        if text and not text.startswith((*FROM_THE_CLIENT, SUMMARY)) and self._is_new("prompt", message):
            self.held += typed(self.at, text, str(message["id"]))

    def _reply(self, message: Record) -> Iterator[Item]:
        self.at = self.at._replace(time=times.from_stamp(message["timestamp"]))
        if message["content"].strip() and self._is_new("text", message):
            yield Text(self.at, message["content"])
        if message.get("tokens") and self._is_new("usage", message):
            given, output, thoughts, read = (
                int(message["tokens"].get(name) or 0) for name in ("input", "output", "thoughts", "cached")
            )
            yield Usage(self.at, message["id"], str(message.get("model", "")), given - read, output + thoughts, 0, read)
        for record in message.get("toolCalls") or ():
            if ("call", record["id"]) not in self.given_out:
                self.open_calls[record["id"]] = _calls(self.at, record, str(message["id"]))
                if record["status"] in ENDED and self._is_new("call", record):
                    yield from self.open_calls.pop(record["id"])


def _calls(at: Origin, record: Record, reply: str) -> list[Call]:
    name, shown = record["name"], record.get("resultDisplay")
    if name.startswith("mcp_") and not name.startswith("mcp__"):
        name = "mcp__" + name[len("mcp_") :].replace("_", "__", 1)
    tool, given = common_call(name, dict(record.get("args") or {}), at.cwd)
    fields: Record = given
    if name == "write_todos":
        fields = {"todos": [{**todo, "content": todo.get("description")} for todo in fields.get("todos") or ()]}
    elif name == "activate_skill":
        fields = {"skill": fields.get("name")}
    if record.get("timestamp"):
        at = at._replace(time=times.from_stamp(record["timestamp"]))
    call = Call(at, str(record["id"]), tool, fields, *_outcome(record), reply=reply)
    return settled(call, isinstance(shown, dict) and bool(shown.get("isNewFile")))


def _outcome(record: Record) -> tuple[str, str]:
    """How the call ended, and its result."""
    responses = [
        part["functionResponse"]["response"] for part in record.get("result") or () if "functionResponse" in part
    ]
    text = "\n".join(str(response.get("error") or response.get("output") or "") for response in responses)
    if text.startswith(BLOCKED) and record["status"] != "success":
        return "blocked", text[len(BLOCKED) :]
    if record["status"] != "success":
        return {"error": "failed", "cancelled": "rejected"}.get(record["status"], "unanswered"), text
    if record["name"] != SHELL:
        return "ok", text
    ended = command_outcome(text, record.get("resultDisplay"))
    if "error" in ended:
        return "rejected" if ended.get("is_interrupt") else "failed", ended["error"]
    return "ok", ended["tool_response"].get("stdout", text)
