"""Claude Code's transcripts as items. It streams them, and holds only what is still open."""

from __future__ import annotations

import json
import re
from collections import Counter
from typing import Iterable, Iterator

from harness.base import disk, times
from harness.clients.model import OTHER_SHAPE
from harness.clients.transcript_model import (
    HOOK_ERROR,
    ApprovedPlan,
    Call,
    Compaction,
    HookRun,
    Item,
    Origin,
    Prompt,
    Record,
    Text,
    Usage,
)
from harness.clients.user_words import INTERRUPTED, NOT_THE_USER, plan_in

READ = ("user", "assistant", "system", "queue-operation")
READ_WITH_HOOKS = (*READ, "attachment")
BOOKKEEPING = re.compile(
    r"progress|summary|attachment|file-history-.*|pr-link|last-prompt|cost-state|api-request.*|tools-used|atis-latch"
    r"|call-started|custom-title|agent-name|permission-mode|tag"
)
# A key that comes before any nested object is the record's own, so most lines need no parsing.
OWN_TYPE = re.compile(rb'\{[^{]{0,1000}?"(?:type": ?"([\w-]+)"|(attachment)": ?\{)')
ADDED_BY_CLIENT = re.compile(r"<(system-reminder|ide_\w+)>.*?</\1>", re.DOTALL)
ASKS = re.compile(r'"permissionDecision":\s*"ask"')
REJECTED = "The user doesn't want to "
ANSWERED = "User has answered your questions:"
ANSWER = r'"(.{0,2000}?)"="(.*?)"(?=, "|\. You can now|\.?\s*$)'
TOKENS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
OPEN_LIMIT = 256


def items(lines: Iterable[bytes], skipped: Counter[str], with_hooks: bool) -> Iterator[Item]:
    """The items of one file. A call comes when its result does."""
    session = _Session()
    for record in records(lines, skipped, with_hooks):
        try:
            yield from session.take(record)
        except OTHER_SHAPE:
            skipped["bad"] += 1
    yield from session.rest()


def records(lines: Iterable[bytes], skipped: Counter[str], with_hooks: bool = False) -> Iterator[Record]:
    """The raw records of the types in READ and, `with_hooks`, the attachments that hooks left."""
    for line in lines:
        kind = _stated_type(line)
        wanted = READ_WITH_HOOKS if with_hooks and kind in ("", "attachment") and b'"hook_' in line else READ
        if not kind or kind in wanted:
            try:
                record = json.loads(disk.decode(line, "replace"))
                kind = str(record.get("type"))
            except OTHER_SHAPE:
                _count_unless_blank(line, skipped)
                continue
        if kind in wanted:
            yield record
        elif not BOOKKEEPING.fullmatch(kind):
            skipped["unknown"] += 1


def _stated_type(line: bytes) -> str:
    """A record's type, if that can be seen without parsing the line, and the line is not cut short."""
    found = OWN_TYPE.match(line)
    return (found[1] or found[2]).decode() if found and line[-8:].rstrip().endswith(b"}") else ""


def _count_unless_blank(line: bytes, skipped: Counter[str]) -> None:
    if disk.decode(line, "replace").strip():
        skipped["bad"] += 1


class _Session:
    def __init__(self) -> None:
        self.at = Origin()
        self.calls: dict[str, Call] = {}
        self.replies: dict[str, Usage] = {}
        self.queued: list[Prompt] = []  # held back, in case the client now sends them as prompts
        self.echoes: list[str] = []  # given out from the queue; a prompt may yet repeat them
        self.came_with_plan = False  # until the next call, which takes this over

    def take(self, record: Record) -> Iterator[Item]:
        kind = record["type"]
        self.at = self._origin_of(record)
        if kind == "assistant":
            yield from self._release()
            if not record.get("isApiErrorMessage"):
                yield from self._reply(record["message"])
        elif kind == "user":
            yield from self._user(record)
        elif kind == "attachment":
            yield from self._hook(record["attachment"], str(record.get("uuid")))
        elif record.get("subtype") in ("stop_hook_summary", "compact_boundary"):
            yield from self._notice(record)
        else:
            yield from self._queue(record)

    def _origin_of(self, record: Record) -> Origin:
        """Where and when the record was made. What it leaves out is as in the one before."""
        stamp = record.get("timestamp")
        return Origin(
            str(record.get("sessionId") or self.at.session),
            times.from_stamp(stamp) if stamp else self.at.time,
            str(record.get("cwd") or self.at.cwd),
            str(record.get("gitBranch", self.at.branch) or ""),
            bool(record.get("isSidechain")),
        )

    def _notice(self, record: Record) -> Iterator[Item]:
        if record["subtype"] == "compact_boundary":
            details = record.get("compactMetadata") or {}
            yield Compaction(self.at, str(details.get("trigger", "")), int(details.get("preTokens") or 0))
        else:
            for number, run in enumerate(record.get("hookInfos") or []):
                yield from self._hook({**run, "hookEvent": "Stop"}, f"{record.get('uuid')}/{number}")

    def _queue(self, record: Record) -> Iterator[Prompt]:
        """Follow what the user types while the model works."""
        if record.get("operation") == "enqueue":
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
                self.calls[call.id] = call._replace(plan_approved=self.came_with_plan)
                self.came_with_plan = False
        self._count_tokens(message)
        while len(self.calls) > OPEN_LIMIT:
            yield self.calls.pop(next(iter(self.calls)))
        if len(self.replies) > OPEN_LIMIT:
            yield self.replies.pop(next(iter(self.replies)))

    def _count_tokens(self, message: Record) -> None:
        """A reply is written in several records, of which the last has the full count."""
        if message.get("usage") and message.get("model") != "<synthetic>":
            counts = [int(message["usage"].get(name) or 0) for name in TOKENS]
            usage = Usage(self.at, message["id"], str(message.get("model", "")), *counts)
            if usage.output >= self.replies.get(usage.id, usage).output:
                self.replies[usage.id] = usage

    def _user(self, record: Record) -> Iterator[Item]:
        content = record["message"]["content"]
        for block in _blocks(content):
            if block["type"] == "tool_result":
                yield from self._result(block, record)
        is_users = not (self.at.in_subagent or record.get("isMeta") or record.get("isCompactSummary"))
        for plan in filter(None, map(plan_in, _texts(content) if is_users else [])):
            self.came_with_plan = True
            yield ApprovedPlan(self.at, plan)
        said = self._words(content) if is_users else None
        if said and not self._was_given_out(said.text):
            yield said._replace(id=str(record.get("promptId") or record.get("uuid") or ""))

    def _was_given_out(self, text: str) -> bool:
        """Whether a prompt only repeats what came from the queue, which then forgets it."""
        self.queued = [queued for queued in self.queued if queued.text != text]
        if text in self.echoes:
            self.echoes.remove(text)
            return True
        if self.echoes and text == "\n".join(self.echoes):
            self.echoes.clear()
            return True
        return False

    def _words(self, content: Record) -> Prompt | None:
        parts = [ADDED_BY_CLIENT.sub("", text).strip() for text in _texts(content)]
        text = "\n".join(part for part in parts if part and not part.startswith(NOT_THE_USER))
        if text.startswith(INTERRUPTED):
            text = text.partition("]")[2].strip()
            return Prompt(self.at, "correction" if text else "interrupt", text)
        if parts and parts[0].startswith("<command-"):
            tags = dict(re.findall(r"<command-(name|args)>(.*?)</command-\1>", parts[0], re.DOTALL))
            return Prompt(self.at, "command", f"{tags.get('name', '')} {tags.get('args', '')}".strip())
        return Prompt(self.at, "typed", text) if text else None

    def _result(self, block: Record, record: Record) -> Iterator[Item]:
        text = "\n".join(_texts(block.get("content") or ""))
        call = self.calls.pop(block["tool_use_id"], None)
        outcome = _failure(text, record, call.asked if call else "") if block.get("is_error") else "ok"
        if call:
            yield self._answered(call, outcome, text, record)
            if _is_approval(call, outcome) and (plan := _approved_text(call, text)):
                yield ApprovedPlan(self.at, plan, str(call.input.get("planFilePath") or ""))
        if outcome == "rejected":
            words = ADDED_BY_CLIENT.sub("", text.partition("the user said:\n")[2]).strip()
            if words and not words.startswith(NOT_THE_USER):
                yield Prompt(self.at, "correction", words, block["tool_use_id"])
        elif call and call.asks_user and (answers := _answers(text)):
            yield Prompt(self.at, "answer", "\n".join(answers.values()), call.id, tuple(answers))

    def _answered(self, call: Call, outcome: str, text: str, record: Record) -> Call:
        return call._replace(
            at=call.at._replace(time=self.at.time),
            outcome=outcome,
            result=text,
            decided_by=_decider(record, outcome, text),
            plan_approved=call.plan_approved or _is_approval(call, outcome),
        )


def _is_approval(call: Call, outcome: str) -> bool:
    return call.tool == "ExitPlanMode" and outcome == "ok" and not call.at.in_subagent


def _approved_text(call: Call, result: str) -> str:
    """The plan as the result repeats it, since the user may have edited it, or else as it was proposed."""
    repeated = re.search(r"^## Approved Plan.*:\n", result, re.MULTILINE)
    return (result[repeated.end() :] if repeated else str(call.input.get("plan") or "")).strip()


def _decider(record: Record, outcome: str, text: str) -> str:
    """Who allowed or refused a call: config, hook or user. Empty where the record does not say."""
    source = str((record.get("permissionDecision") or {}).get("source", "")).partition("_")[0]
    return source or ("user" if outcome == "rejected" and text.startswith(REJECTED) else "")


def _answers(text: str) -> dict[str, str]:
    """What the user answered, each on one line, by the model's question."""
    pairs = re.findall(ANSWER, text, re.DOTALL) if text.startswith(ANSWERED) else []
    return {question: " ".join(answer.split()) for question, answer in pairs}


def _texts(content: Record) -> list[str]:
    return [block["text"] for block in _blocks(content) if block["type"] == "text"]


def _blocks(content: Record) -> Record:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _failure(text: str, record: Record, asked: str) -> str:
    """The outcome of a call that ended in an error. With nobody to ask, that error is the hook's reason to ask."""
    decision = record.get("permissionDecision") or {}
    if HOOK_ERROR.match(text) or decision.get("source") == "hook":
        return "blocked"
    if text.startswith((REJECTED, INTERRUPTED, "Permission to use ")):
        return "rejected"
    if text.startswith("<tool_use_error>"):
        return "fallout" if "Sibling tool call errored" in text else "misuse"
    if record.get("toolDenialKind") == "user-rejected" or decision.get("decision") == "reject" or text == asked != "":
        return "rejected"
    return "failed"
