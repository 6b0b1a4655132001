"""A hook's payload to events, and the one place where events are written. It runs after every call."""

from __future__ import annotations

from harness.base import disk, quickjson
from harness.base.store import Store
from harness.text import private_parts
from harness.text.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.workspace import Workspace

    Events = list[tuple[str, dict[str, Any]]]

EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
TEXT_FIELDS = ("text", "command", "error", "path", "branch", "cwd")
MAX_TEXT, MAX_COMMAND, MAX_READ = 2000, 1000, 16_000


def events_of(hook: str, payload: dict[str, Any], root: str, branch: str, when: float) -> Events:
    """Each with its stream. They are fit to store only through `write` and `write_all`."""
    common = {
        "time": round(when, 3),
        "session": _text(payload, "session_id"),
        "id": _text(payload, "prompt_id" if hook == "user-prompt" else "tool_use_id"),
        "branch": branch,
        "cwd": _relative(_text(payload, "cwd") or root, root),
    }
    found: Events = []
    if hook == "user-prompt":
        text = _cut(_portable(private_parts.own_words(_text(payload, "prompt")), root), MAX_TEXT)
        found = [("user-prompts", {"text": text})] if text else []
    elif hook in ("session-start", "session-end"):
        source = _text(payload, "source") or _text(payload, "reason")
        found = [("session-events", {"event": "compact" if source == "compact" else hook[8:], "source": source})]
    elif hook in ("post-tool", "post-tool-failure") and isinstance(payload.get("tool_input"), dict):
        found = _of_call(payload, root, hook == "post-tool-failure")
    return [(stream, {**common, **fields}) for stream, fields in found]


def write(workspace: Workspace, folder: str, events: Events) -> None:
    """Redact the events, in place, and append them."""
    for stream, fields in events:
        Store(workspace.home).append(f"{folder}/events/{stream}.jsonl", *_line(workspace, stream, fields))


def write_all(workspace: Workspace, folder: str, events: Events) -> int:
    """For many events, none of which is stored yet: one write for each stream. Returns how many were no repeats."""
    streams: dict[str, dict[str, str]] = {}
    for stream, fields in events:
        line, once = _line(workspace, stream, fields)
        streams.setdefault(stream, {}).setdefault(once or line, line)
    for stream, lines in streams.items():
        Store(workspace.home).append(f"{folder}/events/{stream}.jsonl", "\n".join(lines.values()))
    return sum(map(len, streams.values()))


def _line(workspace: Workspace, stream: str, fields: dict[str, Any]) -> tuple[str, str]:
    """The event as it is stored, and the part of that by which a repeat is known."""
    if stream == "tool-failures" and private_parts.reads_secret(
        workspace, fields.pop("whole", fields.get("command", ""))
    ):
        fields.update(error="", signature="")
    fields.update({key: redact(fields[key]) for key in TEXT_FIELDS if fields.get(key)})
    # A prompt typed during a turn shares that turn's id, so a repeat is one that agrees in all but its time.
    line = quickjson.dumps(fields)
    return line, line.partition(",")[2] if fields.get("id") else ""


def _of_call(payload: dict[str, Any], root: str, has_failed: bool) -> Events:
    tool, given = _text(payload, "tool_name"), payload["tool_input"]
    whole = _text(given, "command") if tool == "Bash" else ""
    if whole and not payload.get("is_interrupt"):
        command = private_parts.without_contents(private_parts.without_tag(whole, "private")[:MAX_READ].strip())
        fields = {"tool": tool, "command": _cut(_portable(command, root), MAX_COMMAND)}
        if has_failed:
            return [("tool-failures", {**fields, **_failure(command, _text(payload, "error"), root), "whole": whole})]
        return [] if given.get("run_in_background") else [("tool-uses", fields)]  # its outcome is not known yet
    path = _text(given, "file_path") or _text(given, "notebook_path")
    if not path or has_failed:  # a failed edit's error quotes the file
        return []
    fields = {"tool": tool, "path": _relative(disk.normal(disk.join(_text(payload, "cwd") or root, path)), root)}
    return [("file-changes" if tool in EDITORS else "tool-uses", fields)]


def _failure(command: str, output: str, root: str) -> dict[str, str]:
    from harness.memory.errors import signature, summary

    output = private_parts.without_tag(output, "private")
    if len(output) > MAX_READ:  # whole lines from both ends
        output = output[: MAX_READ // 2].rpartition("\n")[0] + "\n" + output[-MAX_READ // 2 :].partition("\n")[2]
    error = summary(private_parts.own_output(command, redact(_portable(output, root))))
    return {"error": error, "signature": signature(error)}


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def _cut(text: str, limit: int) -> str:
    """Redacted first, since half a secret would not be known for one."""
    return text if len(text) <= limit else redact(text[:MAX_READ])[: limit - 1] + private_parts.ELLIPSIS


def _relative(path: str, root: str) -> str:
    return "." if path == root else disk.relative(path, root) if disk.below(path, root) else path


def _portable(text: str, root: str) -> str:
    """With `.` for the work tree's root, so that it holds in any worktree."""
    first, *parts = text.split(root) if len(root) > 1 else [text]
    for part in parts:
        is_longer = any(each.isalnum() or each in "-_." for each in first[-1:] + part[:1])
        first += (root if is_longer else ".") + part
    return first
