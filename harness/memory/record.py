"""What happened in a session as events, and the one place where events are written. It runs after every call."""

from __future__ import annotations

from harness.base import disk, quickjson
from harness.base.store import Store
from harness.clients.toolcall import SHELL_TOOL, Edit, Read, Shell, ToolCall, Upload
from harness.workspace.redactor import redactor_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.clients import Event
    from harness.workspace import Workspace

MAX_TEXT, MAX_COMMAND, MAX_READ = 2000, 1000, 16_000


class StreamEvent:
    """A line for one of the streams."""

    __slots__ = ("stream", "fields")

    def __init__(self, stream: str, fields: dict[str, Any]) -> None:
        self.stream = stream
        self.fields = fields


class Recorder:
    """Makes the events of one moment in the work tree at `root`. Their text is redacted."""

    def __init__(self, workspace: Workspace, root: str, session: str, branch: str, cwd: str, moment: float) -> None:
        self.redactor = redactor_for(workspace)
        self.root = root
        self.session = session
        self.branch = branch
        self.cwd = cwd or root
        self.moment = moment

    def hook(self, event: Event) -> list[StreamEvent]:
        """The events of a hook that tells of no failure."""
        if event.hook == "user-prompt":
            return self.prompt(event.prompt_id, event.prompt)
        if event.hook == "post-tool":
            return self.success(event.call_id, event.call)
        source = event.source or event.cause
        name = "start" if event.hook == "session-start" else "end"
        return self._event("session-events", "", event="compact" if source == "compact" else name, source=source)

    def prompt(self, prompt_id: str, prompt: str) -> list[StreamEvent]:
        from harness.clients.user_words import own_words

        self.redactor.learn(prompt)
        text = _portable(self.redactor.text(own_words(prompt), MAX_TEXT), self.root)
        return self._event("user-prompts", prompt_id, text=text) if text else []

    def success(self, call_id: str, call: ToolCall, output: str = "") -> list[StreamEvent]:
        """The event of a call that the client reports as done. A command's output may yet show that it failed."""
        if isinstance(call, (Edit, Read, Upload)):
            path = _relative(disk.normal(disk.join(self.cwd, call.path)), self.root)
            stream = "file-changes" if isinstance(call, Edit) else "tool-uses"
            return self._event(stream, call_id, tool=call.tool, path=self.redactor.text(path))
        if not _is_command(call) or (isinstance(call, Shell) and call.in_background):  # its outcome is not known yet
            return []
        if hides_failure(call, output):
            return self.failure(call_id, call, output)
        return self._event("tool-uses", call_id, tool=call.tool, command=self._stored(call.command))

    def failure(self, call_id: str, call: ToolCall, output: str) -> list[StreamEvent]:
        """The event of a failed command. Other calls have none: a failed edit's error quotes the file."""
        if not _is_command(call):
            return []
        from harness.text.failures import signature

        command, error = self._stored(call.command), self._error(call.command, output)
        fields = {"tool": call.tool, "command": command, "error": error, "signature": signature(error)}
        return self._event("tool-failures", call_id, **fields)

    def _stored(self, command: str) -> str:
        return _portable(self.redactor.outline(command.strip(), MAX_COMMAND), self.root).strip()

    def _error(self, command: str, output: str) -> str:
        """The telling lines of a failed command's output."""
        from harness.text.command_text import own_output
        from harness.text.failures import summary
        from harness.text.private_parts import without_tag

        output = without_tag(output, "private")  # before the cut, which could take its opening tag
        if len(output) > MAX_READ:  # whole lines from both ends
            output = output[: MAX_READ // 2].rpartition("\n")[0] + "\n" + output[-MAX_READ // 2 :].partition("\n")[2]
        return summary(own_output(command, _portable(self.redactor.output(command, output), self.root)))

    def _event(self, stream: str, event_id: str, **fields: str) -> list[StreamEvent]:
        when = {"time": round(self.moment, 3), "session": self.session, "id": event_id}
        where = {"branch": self.redactor.text(self.branch), "cwd": self.redactor.text(_relative(self.cwd, self.root))}
        return [StreamEvent(stream, {**when, **where, **fields})]


def write(workspace: Workspace, folder: str, events: list[StreamEvent]) -> None:
    for event in events:
        Store(workspace.home).append(f"{folder}/events/{event.stream}.jsonl", *_line(event.fields))


def write_all(workspace: Workspace, folder: str, events: list[StreamEvent]) -> int:
    """Append many new events, in one write for each stream. Returns how many were no repeats."""
    streams: dict[str, dict[str, str]] = {}
    for event in events:
        line, once = _line(event.fields)
        streams.setdefault(event.stream, {}).setdefault(once or line, line)
    for stream, lines in streams.items():
        Store(workspace.home).append(f"{folder}/events/{stream}.jsonl", "\n".join(lines.values()))
    return sum(map(len, streams.values()))


def _line(fields: dict[str, Any]) -> tuple[str, str]:
    """The event as it is stored, and the part of that by which a repeat is known."""
    # A prompt typed during a turn shares that turn's id, so a repeat is one that agrees in all but its time.
    line = quickjson.dumps(fields)
    return line, line.partition(",")[2] if fields.get("id") else ""


def _is_command(call: ToolCall) -> bool:
    return call.tool == SHELL_TOOL and bool(call.command)


def hides_failure(call: ToolCall, output: str) -> bool:
    """Whether a command in a line that exited with 0 has failed, by its output."""
    may_hide = "|" in call.command or ";" in call.command or "\n" in call.command
    if not (output and may_hide and _is_command(call)) or getattr(call, "in_background", False):
        return False
    from harness.guard.hidden_failure import failed_behind_pipe

    return failed_behind_pipe(call.command, output)


def _relative(path: str, root: str) -> str:
    return "." if path == root else disk.relative(path, root) if disk.below(path, root) else path


def _portable(text: str, root: str) -> str:
    """The text with `.` for the work tree's root, so that it holds in any worktree."""
    first, *parts = text.split(root) if len(root) > 1 else [text]
    for part in parts:
        is_longer = any(letter.isalnum() or letter in "-_." for letter in first[-1:] + part[:1])
        first += (root if is_longer else ".") + part
    return first
