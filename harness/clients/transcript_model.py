"""What a transcript holds, whichever client wrote it, and what a client must tell of its own."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import Counter
from typing import Any, Iterable, Iterator, NamedTuple, Union

from harness.base import disk
from harness.clients.toolcall import SHELL_TOOL, ToolCall
from harness.clients.tools import EDITING_TOOLS, parse_call
from harness.plans.text import heading_level, prose
from harness.workspace import Workspace

Record = Any  # an object from a format that drifts
FILE_CREATED = "File created successfully"  # how the result of an edit starts if it made the file
HOOK_ERROR = re.compile(r"PreToolUse:\S+ hook error: (?:\[.*?\]: )?")  # what may stand before a hook's message


class Origin(NamedTuple):
    session: str = ""
    time: float = 0.0
    cwd: str = ""
    branch: str = ""
    in_subagent: bool = False


class Prompt(NamedTuple):
    """The user's words. `kind` is typed, queued, correction, answer, interrupt (no text) or command (`/name args`)."""

    at: Origin
    kind: str
    text: str
    id: str = ""
    questions: tuple[str, ...] = ()  # of an answer: what the model asked, one for each line of the text


class Text(NamedTuple):
    """What the model said."""

    at: Origin
    text: str


class ApprovedPlan(NamedTuple):
    """A plan that opened the session, or that the user approved in it. The model wrote it: it is not their words."""

    at: Origin
    text: str
    path: str = ""  # of its file, where the client tells

    @property
    def title(self) -> str:
        """Its first heading, or else its first line."""
        lines = prose(self.text).split("\n")
        headings = (line.lstrip().lstrip("#").strip() for line in lines if heading_level(line))
        return next(filter(None, headings), self.text.partition("\n")[0].strip())


class Call(NamedTuple):
    """A tool call in a transcript.

    `outcome` is ok, failed, misuse, fallout (of a parallel call), rejected, blocked (by a hook) or unanswered.
    """

    at: Origin
    id: str
    tool: str
    input: dict[str, Any]
    outcome: str = "unanswered"
    result: str = ""
    reply: str = ""  # parallel calls share it
    decided_by: str = ""  # config, hook or user, where the record says
    asked: str = ""  # a hook's reason to ask; read only with `hooks`
    plan_approved: bool = False  # the user approved a plan in this call, or came with an approved one just before it

    @property
    def parsed(self) -> ToolCall:
        """The call as the guard sees it. `input` is only for keeping or showing it as it was."""
        return parse_call(self.tool, self.input)

    @property
    def command(self) -> str:
        return str(self.input.get("command") or "")

    @property
    def path(self) -> str:
        """The one file that the call reads or edits."""
        return str(self.input.get("file_path") or self.input.get("notebook_path") or "")

    @property
    def place(self) -> str:
        """The file, or else the folder that a search looks in."""
        return self.path or str(self.input.get("path") or "")

    @property
    def is_shell(self) -> bool:
        return self.tool == SHELL_TOOL

    @property
    def is_edit(self) -> bool:
        return self.tool in EDITING_TOOLS

    @property
    def is_search(self) -> bool:
        return self.tool == "Grep"

    @property
    def is_mcp(self) -> bool:
        return self.tool.startswith("mcp__")

    @property
    def has_run(self) -> bool:
        return self.outcome in ("ok", "failed")

    @property
    def made_file(self) -> bool:
        """Whether the result says that the file at `path` is a new one."""
        return self.is_edit and self.result.startswith(FILE_CREATED)

    @property
    def enters_worktree(self) -> bool:
        return self.tool == "EnterWorktree" and self.outcome == "ok"

    @property
    def leaves_worktree(self) -> bool:
        return self.tool == "ExitWorktree" and self.outcome == "ok"

    @property
    def asks_user(self) -> bool:
        return self.tool == "AskUserQuestion"

    @property
    def proposed_plan(self) -> str:
        """The plan that the main agent asks the user to approve in this call."""
        return str(self.input.get("plan") or "") if self.tool == "ExitPlanMode" and not self.at.in_subagent else ""

    @property
    def skill(self) -> str:
        """The skill that the call loads."""
        return str(self.input.get("skill") or self.input.get("command")) if self.tool == "Skill" else ""

    @property
    def task_list(self) -> list[Task] | None:
        """The whole of the agent's to-do list, if the call writes it anew."""
        todos = self.input.get("todos")
        if self.tool != "TodoWrite" or not isinstance(todos, list):
            return None
        return [_task(str(number), todo) for number, todo in enumerate(todos) if isinstance(todo, dict)]

    @property
    def new_task(self) -> Task | None:
        """The task that the call adds to that list. Its id is empty if the result does not tell it."""
        if self.tool != "TaskCreate":
            return None
        number = re.search(r"#(\w+)", self.result)
        return _task(number[1] if number else "", self.input)

    @property
    def changed_task(self) -> Task | None:
        return _task(str(self.input.get("taskId")), self.input) if self.tool == "TaskUpdate" else None


class Task(NamedTuple):
    """An entry of the agent's own to-do list. What the call does not set is empty."""

    id: str
    title: str
    status: str


def _task(task_id: str, fields: dict[str, Any]) -> Task:
    return Task(task_id, str(fields.get("subject") or fields.get("content") or ""), str(fields.get("status") or ""))


class HookRun(NamedTuple):
    """A run that the client recorded with its time. It leaves out most of those that print nothing."""

    at: Origin
    id: str
    event: str
    milliseconds: int


class Compaction(NamedTuple):
    at: Origin
    trigger: str
    tokens_before: int


class Usage(NamedTuple):
    """One per reply in a file, some time after its text. A forked session copies replies: tell those by `id`."""

    at: Origin
    id: str
    model: str
    input: int
    output: int
    cache_write: int
    cache_read: int


Item = Union[Prompt, Text, ApprovedPlan, Call, Compaction, Usage, HookRun]


class Start(NamedTuple):
    """Where a transcript's session started. The folder is empty if the file does not tell."""

    folder: str = ""
    is_subagent: bool = False


class Extent(NamedTuple):
    """A transcript's size in bytes, and when it last changed, in nanoseconds."""

    size: int
    modified: int


class Transcripts(ABC):
    """How to find and read one client's transcripts."""

    @abstractmethod
    def files(self, workspace: Workspace, trees: list[str], with_archived: bool = True) -> list[str]:
        """The transcripts that may be of sessions in these work trees. `start` tells which of them are."""

    @abstractmethod
    def start(self, workspace: Workspace, path: str) -> Start: ...

    @abstractmethod
    def items(self, lines: Iterable[bytes], skipped: Counter[str], with_hooks: bool) -> Iterator[Item]:
        """The items of one file. Lines that cannot be read are counted in `skipped`, as `bad` or `unknown`."""

    def keeps(self, path: str) -> bool:
        """Whether the path is of a transcript that takes this client's `lines` and `extent` to read."""
        return False

    def lines(self, path: str) -> Iterator[bytes]:
        with open(path, "rb", buffering=1 << 20) as file:
            yield from file

    def extent(self, path: str) -> Extent | None:
        """None if there is no such transcript."""
        status = disk.status(path, follow=True) if disk.kind(path, follow=True) == disk.FILE else None
        return Extent(status.st_size, status.st_mtime_ns) if status else None

    def is_own(self, first_line: bytes) -> bool:
        """Whether a file that starts so has this client's format. One that no client claims has the default one's."""
        return False

    def subagent_files(self, path: str) -> list[str]:
        """The transcripts of a session's subagents, where `files` does not give them."""
        return []

    def session_of(self, path: str) -> str:
        """The session's id, if the file's name is of this client's kind and is not simply the id."""
        return ""
