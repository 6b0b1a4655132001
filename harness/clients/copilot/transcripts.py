"""Copilot CLI's transcripts: a folder for each session, whose one file also holds its subagents' events."""

from __future__ import annotations

import json
from collections import Counter
from contextlib import suppress
from typing import Iterable, Iterator

from harness.base import disk, times
from harness.clients.copilot import SESSIONS, TRANSCRIPT
from harness.clients.copilot.payloads import EDITOR_COMMANDS, command_result, with_server_marked
from harness.clients.model import OTHER_SHAPE, Client
from harness.clients.transcript_calls import first_line_of, has_own_field, items_in, settled, started_in, typed
from harness.clients.transcript_model import Call, Compaction, Item, Origin, Record, Start, Text, Transcripts, Usage
from harness.workspace import Workspace

TOOLS = {
    "bash": "Bash",
    "create": "Write",
    "edit": "Edit",
    "str_replace_editor": "Edit",
    "view": "Read",
    "grep": "Grep",
    "rg": "Grep",
    "glob": "Glob",
    "task": "Agent",
    "skill": "Skill",
    "web_fetch": "WebFetch",
    "ask_user": "AskUserQuestion",
}
FILE_FIELDS = {"path": "file_path", "file_text": "content", "old_str": "old_string", "new_str": "new_string"}
TOKENS = ("inputTokens", "outputTokens", "cacheWriteTokens", "cacheReadTokens")
BLOCKED = "Denied by preToolUse hook: "


class CopilotTranscripts(Transcripts):
    def __init__(self, client: Client) -> None:
        self.client = client

    def files(self, workspace: Workspace, trees: list[str], with_archived: bool = True) -> list[str]:
        """All of them: neither folder nor name tells the project."""
        paths = [f"{folder}/{TRANSCRIPT}" for folder in disk.subfolders(f"{self.client.folder(workspace)}/{SESSIONS}")]
        return [path for path in paths if disk.kind(path, follow=True) == disk.FILE]

    def start(self, workspace: Workspace, path: str) -> Start:
        with suppress(OSError, *OTHER_SHAPE):
            header = json.loads(disk.decode(first_line_of(self.lines(path))))
            return started_in(workspace, header["data"]["context"]["cwd"])
        return Start()

    def is_own(self, first_line: bytes) -> bool:
        return has_own_field(first_line, rb'"type": ?"session\.start"')

    def session_of(self, path: str) -> str:
        return disk.name(disk.parent(path)) if disk.name(path) == TRANSCRIPT else ""

    def items(self, lines: Iterable[bytes], skipped: Counter[str], with_hooks: bool) -> Iterator[Item]:
        session = _Session()
        yield from items_in(lines, session.take, skipped)
        yield from (part for call in session.open_calls.values() for part in settled(call))


class _Session:
    def __init__(self) -> None:
        self.at = Origin()
        self.open_calls: dict[str, Call] = {}
        self.reply = ""

    def take(self, record: Record) -> Iterable[Item]:
        kind, data = record["type"], record["data"]
        self.at = self.at._replace(time=times.from_stamp(record["timestamp"]), in_subagent="agentId" in record)
        if kind.startswith("session."):
            return self._about_session(kind, data, str(record["id"]))
        if kind == "user.message" and data.get("source") in (None, "user"):
            return typed(self.at, data["content"], str(record["id"]))
        if kind == "assistant.message":
            self.reply = str(record["id"])
            return [Text(self.at, data["content"])] if (data.get("content") or "").strip() else []
        if kind == "tool.execution_start":
            tool, given = _common_call(data["toolName"], data.get("arguments"))
            self.open_calls[data["toolCallId"]] = Call(self.at, str(data["toolCallId"]), tool, given, reply=self.reply)
        elif kind == "tool.execution_complete" and (call := self.open_calls.pop(data["toolCallId"], None)):
            outcome, result = _outcome(call, data)
            call = call._replace(at=call.at._replace(time=self.at.time), outcome=outcome, result=result)
            return settled(call, made_file=call.tool == "Write")
        return []

    def _about_session(self, kind: str, data: Record, event_id: str) -> Iterator[Item]:
        if kind == "session.usage_record":
            given, output, written, read = (int(data["usage"].get(name) or 0) for name in TOKENS)
            model = str(data["usage"].get("model", ""))
            yield Usage(self.at, event_id, model, max(0, given - read - written), output, written, read)
        elif kind == "session.compaction_complete" and data.get("success", True):
            yield Compaction(self.at, "", int(data.get("preCompactionTokens") or 0))
        elif kind in ("session.start", "session.resume", "session.context_changed") and not self.at.in_subagent:
            context = data.get("context") or data
            self.at = self.at._replace(
                session=str(data.get("sessionId") or self.at.session),
                cwd=str(context.get("cwd") or self.at.cwd),
                branch=str(context.get("branch") or ""),
            )


def _common_call(name: str, given: Record) -> tuple[str, Record]:
    if name == "apply_patch":
        return name, {"command": given if isinstance(given, str) else given.get("input")}
    tool, fields = TOOLS.get(name) or with_server_marked(name), given if isinstance(given, dict) else {}
    if tool in ("Write", "Edit", "Read"):
        tool = EDITOR_COMMANDS.get(str(fields.get("command")), tool)
        return tool, {common: fields[own] for own, common in FILE_FIELDS.items() if own in fields}
    return tool, fields


def _outcome(call: Call, data: Record) -> tuple[str, str]:
    """How the call ended, and its result."""
    if not data["success"]:
        error = data.get("error") or {}
        message = str(error.get("message") or "")
        if message.startswith(BLOCKED):
            return "blocked", message[len(BLOCKED) :]
        return "rejected" if error.get("code") in ("denied", "rejected") else "failed", message
    text = str((data.get("result") or {}).get("content") or "")
    if not call.is_shell:
        return "ok", text
    ended = command_result(text)
    return ("failed", ended["error"]) if "error" in ended else ("ok", ended["tool_response"]["stdout"])
