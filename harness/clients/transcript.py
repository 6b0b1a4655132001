"""The one reader of transcripts, Codex's too. It streams typed items, and holds only what is still open."""

from __future__ import annotations

import json
import re
from collections import Counter
from itertools import chain
from typing import Any, Callable, Iterable, Iterator, NamedTuple, Union

from harness.base import times
from harness.clients.toolcall import SHELL_TOOL, ToolCall
from harness.clients.tools import EDITING_TOOLS, parse_call
from harness.clients.user_words import NOT_THE_USER

Record = Any  # an object from a format that drifts
READ = ("user", "assistant", "system", "queue-operation")
BOOKKEEPING = re.compile(
    r"progress|summary|attachment|file-history-.*|pr-link|last-prompt|cost-state|api-request.*|tools-used|atis-latch"
    r"|call-started|custom-title|agent-name|permission-mode|tag"
)
# A key that comes before any nested object is the record's own, so most lines need no parsing.
OWN_TYPE = re.compile(rb'\{[^{]{0,1000}?"(?:type": ?"([\w-]+)"|(attachment)": ?\{)')
ADDED_BY_CLIENT = re.compile(r"<(system-reminder|ide_\w+)>.*?</\1>", re.DOTALL)
HOOK_BLOCK = re.compile(r"PreToolUse:\S+ hook error: ")
ASKS = re.compile(r'"permissionDecision":\s*"ask"')
REJECTED = "The user doesn't want to "
ANSWERED = "User has answered your questions:"
TOKENS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
OPEN_LIMIT = 256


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


class Text(NamedTuple):
    """What the model said."""

    at: Origin
    text: str


class Call(NamedTuple):
    """`outcome` is ok, failed, misuse, fallout (of a parallel call), rejected, blocked (by a hook) or unanswered."""

    at: Origin
    id: str
    tool: str
    input: dict[str, Any]
    outcome: str = "unanswered"
    result: str = ""
    reply: str = ""  # parallel calls share it
    decided_by: str = ""  # config, hook or user, where the record says
    asked: str = ""  # a hook's reason to ask; read only with `hooks`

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
    def asks_user(self) -> bool:
        return self.tool == "AskUserQuestion"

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


Item = Union[Prompt, Text, Call, Compaction, Usage, HookRun]


class Reader:
    """`skipped` counts the `bad` and `unknown` lines of all files read. `advance` is told the bytes as they go by."""

    def __init__(self, advance: Callable[[int], object] | None = None, hooks: bool = False) -> None:
        self.hooks = hooks
        self.skipped: Counter[str] = Counter()
        self.advance = advance

    def read(self, path: str) -> Iterator[Item]:
        with open(path, "rb", buffering=1 << 20) as file:
            yield from self.items(file)

    def items(self, lines: Iterable[bytes]) -> Iterator[Item]:
        """A call comes when its result does."""
        lines = iter(self._counted(lines, self.advance) if self.advance else lines)
        first = next((line for line in lines if line.strip()), b"")
        lines = chain([first], lines)
        if re.search(rb'^[^{]*\{[^{]*"type": ?"session_meta"', first[:300]):
            from harness.clients import rollout

            yield from rollout.items(lines, self.skipped)
            return
        session = _Session()
        for record in self.records(lines):
            try:
                yield from session.take(record)
            except (AttributeError, KeyError, OverflowError, TypeError, ValueError):  # valid JSON of another shape
                self.skipped["bad"] += 1
        yield from session.rest()

    @staticmethod
    def _counted(lines: Iterable[bytes], advance: Callable[[int], object]) -> Iterator[bytes]:
        for line in lines:
            advance(len(line))
            yield line

    def records(self, lines: Iterable[bytes]) -> Iterator[Record]:
        """The raw records of the types in READ and, with `hooks`, the attachments that hooks left."""
        for raw in lines:
            found = OWN_TYPE.match(raw)
            kind = (found[1] or found[2]).decode() if found else ""
            wanted = (*READ, "attachment") if self.hooks and kind in ("", "attachment") and b'"hook_' in raw else READ
            if not kind or kind in wanted or not raw[-8:].rstrip().endswith(b"}"):
                line = raw.decode("utf-8", "replace").lstrip("\ufeff")
                try:
                    record = json.loads(line)
                    kind = str(record.get("type"))
                except (ValueError, AttributeError, RecursionError):
                    self.skipped.update(["bad"] if line.strip() else [])
                    continue
            if kind in wanted:
                yield record
            elif not BOOKKEEPING.fullmatch(kind):
                self.skipped["unknown"] += 1


class _Session:
    def __init__(self) -> None:
        self.at = Origin()
        self.calls: dict[str, Call] = {}
        self.replies: dict[str, Usage] = {}
        self.queued: list[Prompt] = []  # held back, in case the client now sends them as prompts
        self.echoes: list[str] = []  # given out from the queue; a prompt may yet repeat them

    def take(self, record: Record) -> Iterator[Item]:
        stamp, kind = record.get("timestamp"), record["type"]
        self.at = Origin(
            str(record.get("sessionId") or self.at.session),
            times.from_stamp(stamp) if stamp else self.at.time,
            str(record.get("cwd") or self.at.cwd),
            str(record.get("gitBranch", self.at.branch) or ""),
            bool(record.get("isSidechain")),
        )
        if kind == "assistant":
            yield from self._release()
            if not record.get("isApiErrorMessage"):
                yield from self._reply(record["message"])
        elif kind == "user":
            yield from self._user(record)
        elif kind == "attachment":
            yield from self._hook(record["attachment"], str(record.get("uuid")))
        elif record.get("subtype") == "stop_hook_summary":
            for number, run in enumerate(record.get("hookInfos") or []):
                yield from self._hook({**run, "hookEvent": "Stop"}, f"{record.get('uuid')}/{number}")
        elif record.get("subtype") == "compact_boundary":
            details = record.get("compactMetadata") or {}
            yield Compaction(self.at, str(details.get("trigger", "")), int(details.get("preTokens") or 0))
        elif record.get("operation") == "enqueue":
            said = self._words(record.get("content") or "")
            if said and said.kind == "typed" and not said.text.startswith("/"):
                self.queued.append(said._replace(kind="queued"))
        elif record.get("operation") == "remove":  # the model got it in mid-turn, so no prompt will repeat it
            yield from self._release()
            del self.echoes[:1]

    def rest(self) -> Iterator[Item]:
        yield from self._release()
        yield from self.calls.values()
        yield from self.replies.values()

    def _release(self) -> Iterator[Prompt]:
        while self.queued:
            said = self.queued.pop(0)
            self.echoes = [*self.echoes[-OPEN_LIMIT:], said.text]
            yield said._replace(at=self.at._replace(time=said.at.time))

    def _hook(self, run: Record, name: str) -> Iterator[HookRun]:
        # A Stop hook is in the turn's summary, and also in an attachment if it printed anything.
        is_repeat = run.get("hookEvent") == "Stop" and "hookName" in run
        if run.get("durationMs") is not None and not is_repeat:
            yield HookRun(self.at, name, str(run.get("hookEvent", "")), int(run["durationMs"]))
        call = self.calls.get(run.get("toolUseID"))
        if call and ASKS.search(run.get("stdout") or ""):
            reason = json.loads(run["stdout"])["hookSpecificOutput"].get("permissionDecisionReason")
            self.calls[call.id] = call._replace(asked=str(reason or "No reason given."))

    def _reply(self, message: Record) -> Iterator[Item]:
        for block in _blocks(message["content"]):
            if block["type"] == "text" and block["text"].strip():
                yield Text(self.at, block["text"])
            elif block["type"] == "tool_use":
                reply = str(message.get("id", ""))
                call = Call(self.at, block["id"], str(block["name"]), dict(block["input"]), reply=reply)
                self.calls[call.id] = call
        if message.get("usage") and message.get("model") != "<synthetic>":
            counts = [int(message["usage"].get(name) or 0) for name in TOKENS]
            usage = Usage(self.at, message["id"], str(message.get("model", "")), *counts)
            if usage.output >= self.replies.get(usage.id, usage).output:
                self.replies[usage.id] = usage
        while len(self.calls) > OPEN_LIMIT:
            yield self.calls.pop(next(iter(self.calls)))
        if len(self.replies) > OPEN_LIMIT:
            yield self.replies.pop(next(iter(self.replies)))

    def _user(self, record: Record) -> Iterator[Item]:
        content = record["message"]["content"]
        for block in _blocks(content):
            if block["type"] == "tool_result":
                yield from self._result(block, record)
        is_users = not (self.at.in_subagent or record.get("isMeta") or record.get("isCompactSummary"))
        said = self._words(content) if is_users else None
        if not said:
            return
        self.queued = [each for each in self.queued if each.text != said.text]
        if said.text in self.echoes:
            self.echoes.remove(said.text)
        elif self.echoes and said.text == "\n".join(self.echoes):
            self.echoes.clear()
        else:
            yield said._replace(id=str(record.get("promptId") or record.get("uuid") or ""))

    def _words(self, content: Record) -> Prompt | None:
        parts = [ADDED_BY_CLIENT.sub("", each["text"]).strip() for each in _blocks(content) if each["type"] == "text"]
        text = "\n".join(part for part in parts if part and not part.startswith(NOT_THE_USER))
        if text.startswith("[Request interrupted by user"):
            text = text.partition("]")[2].strip()
            return Prompt(self.at, "correction" if text else "interrupt", text)
        if parts and parts[0].startswith("<command-"):
            tags = dict(re.findall(r"<command-(name|args)>(.*?)</command-\1>", parts[0], re.DOTALL))
            return Prompt(self.at, "command", f"{tags.get('name', '')} {tags.get('args', '')}".strip())
        return Prompt(self.at, "typed", text) if text else None

    def _result(self, block: Record, record: Record) -> Iterator[Item]:
        text = "\n".join(each["text"] for each in _blocks(block.get("content") or "") if each["type"] == "text")
        call = self.calls.pop(block["tool_use_id"], None)
        outcome = _failure(text, record) if block.get("is_error") else "ok"
        if call:
            source = str((record.get("permissionDecision") or {}).get("source", "")).partition("_")[0]
            source = source or ("user" if outcome == "rejected" and text.startswith(REJECTED) else "")
            at = call.at._replace(time=self.at.time)
            yield call._replace(at=at, outcome=outcome, result=text, decided_by=source)
        if outcome == "rejected":
            words = ADDED_BY_CLIENT.sub("", text.partition("the user said:\n")[2]).strip()
            if words:
                yield Prompt(self.at, "correction", words, block["tool_use_id"])
        elif call and call.tool == "AskUserQuestion" and text.startswith(ANSWERED):
            # The questions are the model's words.
            answers = re.findall(r'"="(.*?)"(?=, "|\. You can now|\.?\s*$)', text, re.DOTALL)
            if answers:
                yield Prompt(self.at, "answer", "\n".join(answers), call.id)


def _blocks(content: Record) -> Record:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _failure(text: str, record: Record) -> str:
    if HOOK_BLOCK.match(text) or (record.get("permissionDecision") or {}).get("source") == "hook":
        return "blocked"
    if text.startswith((REJECTED, "[Request interrupted by user", "Permission to use ")):
        return "rejected"
    if record.get("toolDenialKind") == "user-rejected":
        return "rejected"
    if text.startswith("<tool_use_error>"):
        return "fallout" if "Sibling tool call errored" in text else "misuse"
    return "failed"
