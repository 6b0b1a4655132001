"""Codex's transcripts, which it calls rollouts. A finished call is one record, also when JavaScript made it."""

from __future__ import annotations

import json
import re
from collections import Counter, deque
from contextlib import suppress
from typing import Iterable, Iterator

from harness.base import disk, times
from harness.clients.model import OTHER_SHAPE, Client, exit_error
from harness.clients.toolcall import SHELL_TOOL
from harness.clients.tools import path_of_uri
from harness.clients.transcript_calls import first_line_of, has_own_field, part_id, settled, started_in, typed
from harness.clients.transcript_model import Call, Compaction, Item, Origin, Record, Start, Text, Transcripts, Usage
from harness.clients.transcript_search import files_below
from harness.workspace import Workspace

ID_LENGTH = 36
PARALLEL_CALLS = 32
WANTED = (b'"session_meta"', b'"item_completed"', b'"token_usage_record"', b'"compacted"')
REQUEST = re.compile(rb'"type": ?"(?:custom_tool|function)_call"')
BLOCKED = " blocked by PreToolUse hook: "
STRING = r'"(?:[^"\\]|\\.)*"'
ASKED_FOR = re.compile(
    rf'\b(?:(cmd)"?\s*:|apply_patch\()\s*({STRING})'
)  # in JSON, or in the JavaScript that calls a tool
TOKENS = ("input_tokens", "output_tokens", "cache_write_input_tokens", "cached_input_tokens")


class CodexTranscripts(Transcripts):
    """A file's name is `prefix`, the time and the session's id."""

    def __init__(self, client: Client, prefix: str) -> None:
        self.client = client
        self.prefix = prefix

    def files(self, workspace: Workspace, trees: list[str], with_archived: bool = True) -> list[str]:
        """All of them, the subagents' too: neither folder nor name tells the project."""
        folders = ("sessions", "archived_sessions") if with_archived else ("sessions",)
        paths = [path for name in folders for path in files_below(f"{self.client.folder(workspace)}/{name}")]
        return [path for path in paths if disk.name(path).startswith(self.prefix)]

    def start(self, workspace: Workspace, path: str) -> Start:
        with suppress(OSError, *OTHER_SHAPE):
            meta = json.loads(disk.decode(first_line_of(self.lines(path))))["payload"]
            return started_in(workspace, meta["cwd"], _is_subagents(meta))
        return Start()

    def is_own(self, first_line: bytes) -> bool:
        return has_own_field(first_line, b'"type": ?"session_meta"')

    def session_of(self, path: str) -> str:
        name = disk.name(path).rpartition(".")[0]
        return name[-ID_LENGTH:] if name.startswith(self.prefix) else ""

    def items(self, lines: Iterable[bytes], skipped: Counter[str], with_hooks: bool) -> Iterator[Item]:
        at = Origin()
        requests: deque[bytes] = deque(maxlen=PARALLEL_CALLS)
        for line in lines:
            if REQUEST.search(line, 0, 300):
                requests.append(line)
            is_refusal = b'_call_output"' in line[:300] and BLOCKED.encode() in line
            if not is_refusal and not any(word in line[:300] for word in WANTED):
                continue
            try:
                record = json.loads(disk.decode(line, "replace"))
                kind, body = record["type"], record["payload"]
                if kind == "session_meta":
                    branch = str((body.get("git") or {}).get("branch") or "")
                    at = Origin(str(body["id"]), 0, str(body["cwd"]), branch, _is_subagents(body))
                at = at._replace(time=times.from_stamp(record["timestamp"]))
                yield from _blocked(at, body, requests) if is_refusal else _items_of(at, kind, body)
            except OTHER_SHAPE:
                skipped["bad"] += 1


def _is_subagents(meta: Record) -> bool:
    return isinstance(meta.get("source"), dict)


def _items_of(at: Origin, kind: str, body: Record) -> Iterator[Item]:
    if kind == "compacted":
        yield Compaction(at, "", 0)
    elif kind == "token_usage_record":
        given, output, written, read = (int(body["usage"].get(name) or 0) for name in TOKENS)
        yield Usage(at, body["response_id"], body.get("model", ""), given - read, output, written, read)
    elif body.get("type") == "item_completed":
        yield from _finished(at, body["item"])


def _blocked(at: Origin, answer: Record, requests: Iterable[bytes]) -> list[Call]:
    """A call that a hook stopped has no record of its own. It is known where its request asks for just one."""
    output, call_id = answer["output"], str(answer["call_id"])
    texts = [output] if isinstance(output, str) else [part.get("text", "") for part in output]
    before, _, reason = texts[-1].partition(BLOCKED)
    line = next((line for line in requests if call_id.encode() in line), b"")
    if not (line and reason and re.fullmatch(r"(?:Script error:\n)?[\w ]+", before)):  # else a command printed it
        return []
    request = json.loads(line)["payload"]
    source = request.get("input") or request["arguments"]
    asked = [("", json.dumps(source))] if request["name"] == "apply_patch" else ASKED_FOR.findall(source)
    if len(asked) != 1:
        return []
    is_command, text = asked[0]
    tool = SHELL_TOOL if is_command else "apply_patch"
    return settled(Call(at, call_id, tool, {"command": json.loads(text)}, "blocked", reason))


def _finished(at: Origin, item: Record) -> Iterator[Item]:
    kind, item_id = item["type"], str(item["id"])
    outcome = {"completed": "ok", "failed": "failed"}.get(item.get("status"), "rejected")
    if kind in ("UserMessage", "AgentMessage"):
        yield from _said(at, item)
    elif kind == "CommandExecution":
        yield _command(at, item, outcome)
    elif kind == "FileChange":
        for number, (path, change) in enumerate(item["changes"].items()):
            tool = "Write" if change["type"] == "add" else "Edit"
            yield Call(at, part_id(item_id, number), tool, {"file_path": change.get("move_path") or path}, outcome)


def _said(at: Origin, message: Record) -> Iterator[Item]:
    text = "\n".join(part["text"] for part in message["content"] if "text" in part).strip()
    if text and message["type"] == "AgentMessage":
        yield Text(at, text)
    else:
        yield from typed(at, text, str(message["id"]))


def _command(at: Origin, item: Record, outcome: str) -> Call:
    code, output = item.get("exit_code"), str(item.get("aggregated_output") or "")
    if code is None:
        outcome = "rejected"
    elif code:
        outcome, output = "failed", exit_error(code, output)
    at = at._replace(cwd=path_of_uri(str(item.get("cwd") or "")) or at.cwd)
    return Call(at, str(item["id"]), SHELL_TOOL, {"command": str(item["command"][-1])}, outcome, output)
