"""Codex's transcripts, as the items of `transcript`. A finished call is one record, also when JavaScript made it."""

from __future__ import annotations

import json
from collections import Counter
from typing import Iterable, Iterator
from urllib.parse import unquote

from harness.base import times
from harness.clients.transcript import Call, Compaction, Item, Origin, Prompt, Record, Text, Usage

WANTED = (b'"session_meta"', b'"item_completed"', b'"token_usage_record"', b'"compacted"')
TOKENS = ("input_tokens", "output_tokens", "cache_write_input_tokens", "cached_input_tokens")


def items(lines: Iterable[bytes], skipped: Counter[str]) -> Iterator[Item]:
    at = Origin()
    for line in lines:
        if not any(word in line[:300] for word in WANTED):
            continue
        try:
            record = json.loads(line.decode("utf-8-sig", "replace"))
            kind, body = record["type"], record["payload"]
            if kind == "session_meta":
                branch = str((body.get("git") or {}).get("branch") or "")
                at = Origin(str(body["id"]), 0, str(body["cwd"]), branch, isinstance(body.get("source"), dict))
            at = at._replace(time=times.from_stamp(record["timestamp"]))
            if kind == "compacted":
                yield Compaction(at, "", 0)
            elif kind == "token_usage_record":
                given, output, written, read = (int(body["usage"].get(name) or 0) for name in TOKENS)
                yield Usage(at, body["response_id"], body.get("model", ""), given - read, output, written, read)
            elif body.get("type") == "item_completed":
                yield from _finished(at, body["item"])
        except (AttributeError, KeyError, IndexError, OverflowError, RecursionError, TypeError, ValueError):
            skipped["bad"] += 1


def _finished(at: Origin, item: Record) -> Iterator[Item]:
    kind, name = item["type"], str(item["id"])
    outcome = {"completed": "ok", "failed": "failed"}.get(item.get("status"), "rejected")
    if kind in ("UserMessage", "AgentMessage"):
        text = "\n".join(part["text"] for part in item["content"] if "text" in part).strip()
        if text and kind == "AgentMessage":
            yield Text(at, text)
        elif text and not at.in_subagent:
            yield Prompt(at, "typed", text, name)
    elif kind == "CommandExecution":
        code, output = item.get("exit_code"), str(item.get("aggregated_output") or "")
        outcome = "rejected" if code is None else "failed" if code else outcome
        at = at._replace(cwd=unquote(str(item.get("cwd", "")).partition("file://")[2]) or at.cwd)
        result = f"Exit code {code}\n{output}" if code else output
        yield Call(at, name, "Bash", {"command": str(item["command"][-1])}, outcome, result)
    elif kind == "FileChange":
        for path, change in item["changes"].items():
            tool = "Write" if change["type"] == "add" else "Edit"
            yield Call(at, name, tool, {"file_path": change.get("move_path") or path}, outcome)
