"""Codex's hooks carry no exit code, so its calls are recorded from the transcript, when a turn ends."""

from __future__ import annotations

from typing import Any, Iterator

from harness.base import disk
from harness.clients import Event
from harness.clients.transcript import Call, Reader

MARK = "memory recorded "


def new_calls(event: Event) -> Iterator[tuple[str, dict[str, Any], float]]:
    """For each call not yet recorded: the hook and payload that Claude Code would have sent, and its time."""
    path = event.text("transcript_path")
    if "\0" in path or disk.kind(path, follow=True) != disk.FILE:
        return
    done = max((int(mark[len(MARK) :]) for mark in event.marks.kept() if mark.startswith(MARK)), default=0)
    calls = [each for each in Reader().read(path) if isinstance(each, Call) and each.outcome in ("ok", "failed")]
    for call in calls[done:]:
        payload = {"tool_name": call.tool, "tool_input": call.input, "tool_use_id": call.id, "error": call.result}
        payload.update(session_id=event.text("session_id"), cwd=event.workspace.real(call.at.cwd))
        yield "post-tool" if call.outcome == "ok" else "post-tool-failure", payload, call.at.time
    if len(calls) > done:
        event.marks.add([f"{MARK}{len(calls)}"])
