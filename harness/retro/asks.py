"""What the user asks for again and again, and which of it can be a line in CLAUDE.md."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from harness.clients.transcript import Call, Origin, Prompt
from harness.retro.already_told import AlreadyTold
from harness.retro.metrics_events import day_of
from harness.retro.same_request import Said, groups, sessions
from harness.retro.wording import LONGEST, QUESTION_MARKS, failing_checks, requests_in, statement, stems
from harness.text.inert import inert
from harness.text.loosening import loosens
from harness.text.own_sentences import own_sentences
from harness.text.phrases import is_han
from harness.text.redact import is_redacted
from harness.text.standing import is_for_now, may_stand
from harness.workspace.redactor import Redactor

SESSIONS_FOR_RULE, SESSIONS_FOR_STEP = 2, 3
GENERAL = 3  # a request of more words than this says how, or names the task in hand
LONG_PROMPT = 200
MENTION = re.compile(r"`[^`]*`|(?<!\w)@[^\s`]+")
MOST_ROWS, MOST_QUOTES = 15, 3
# The user keeps these to ask for: a line would have the agent do them unasked.
GO_AHEADS = frozenset(stems("commit push merge deploy release publish ship revert reset delete remove drop approve"))
OUTWARD = frozenset(stems("pr pull mr branch issue ticket comment"))
# These only move a conversation on.
STEERING = frozenset(
    stems("go continue proceed keep implement try start make take look show tell give explain see think talk work")
)


class Asks:
    """Takes each call and prompt once, in its session's order."""

    def __init__(self, redactor: Redactor) -> None:
        self.redactor = redactor
        self.said: list[Said] = []
        self.complaints: dict[str, list[Said]] = defaultdict(list)  # by the check that the user found failing
        self.edited: set[str] = set()  # the sessions in which the agent has changed a file so far
        self.long_prompts: set[int] = set()

    def call(self, call: Call) -> None:
        if call.is_edit and call.outcome == "ok":
            self.edited.add(call.at.session)

    def prompt(self, prompt: Prompt) -> None:
        if prompt.kind not in ("typed", "queued", "correction") or self._is_second_try(prompt):
            return
        for sentence in own_sentences(self.redactor.text(prompt.text)):
            if len(sentence) <= LONGEST and not is_redacted(sentence):
                self._sentence(sentence, prompt.at)

    def _is_second_try(self, prompt: Prompt) -> bool:
        """Whether the same task was given to another session that day."""
        key = hash((day_of(prompt.at.time), prompt.text))
        is_repeat = key in self.long_prompts
        if len(prompt.text) > LONG_PROMPT:
            self.long_prompts.add(key)
        return is_repeat

    def _sentence(self, sentence: str, at: Origin) -> None:
        follows_edit = at.session in self.edited
        if checks := failing_checks(sentence):
            for check in checks:
                self.complaints[check].append(Said(statement(sentence), at, False, follows_edit))
            return
        requests = list(requests_in(sentence))
        is_rule = may_stand(sentence) and (bool(requests) or not sentence.endswith((":", *QUESTION_MARKS)))
        if is_rule:  # kept whole: it may hang on a condition in another clause
            requests = [statement(sentence)]
        if requests and not (is_for_now(sentence) or loosens(sentence)):
            self.said += [Said(request, at, is_rule, follows_edit) for request in requests if request.stems]

    def result(self, told: AlreadyTold) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """The lines for CLAUDE.md, and the other requests that recur."""
        lines, others = list(self._check_lines(told)), []
        for group in groups(self._orders()):
            line, request = _line(group), group[0].request
            if line and not told.request(request):
                lines.append({"line": line, **_row(group)})
            elif not line and _is_habit(group) and request.stems[0] not in STEERING:
                others.append({"request": _as_sentence(request.text), **_row(group)})
        lines.sort(key=lambda row: -row["sessions"])
        return lines[:MOST_ROWS], others[:MOST_ROWS]

    def _check_lines(self, told: AlreadyTold) -> Iterator[dict[str, Any]]:
        for check, group in self.complaints.items():
            if _is_habit(group) and not told.to_run(check):
                shortest_first = sorted(group, key=lambda said: len(said.request.text))
                yield {"line": f"Run the {check} before you finish, and fix what fails.", **_row(shortest_first)}

    def _orders(self) -> list[Said]:
        """Without what only reads like an order ("new change"). A verb is a word that this user says "please" to."""
        verbs = {said.request.stems[0] for said in self.said if said.request.is_plain_order}
        return [said for said in self.said if said.is_rule or said.request.stems[0] in verbs]


def _row(group: list[Said]) -> dict[str, Any]:
    quotes: dict[str, Said] = {}
    for said in group:
        quotes.setdefault(said.request.text.lower(), said)
    return {
        "sessions": sessions(group),
        "last": day_of(max(said.at.time for said in group)),
        "said": [
            {"text": said.request.text, "session": said.at.session, "day": day_of(said.at.time)}
            for said in list(quotes.values())[:MOST_QUOTES]
        ],
    }


def _spans_days(group: list[Said]) -> bool:
    """What was said on one day only is most likely one task, carried over several sessions."""
    return len({day_of(said.at.time) for said in group}) > 1


def _is_habit(group: list[Said]) -> bool:
    is_detailed = len(group[0].request.stems) > GENERAL and group[0].request.is_plain_order
    return sessions(group) >= (SESSIONS_FOR_RULE if is_detailed else SESSIONS_FOR_STEP) and _spans_days(group)


def _follows_edits(group: list[Said]) -> bool:
    """Whether it is mostly asked for once the agent has done its work, and so is a step that it leaves out."""
    late = [said for said in group if said.follows_edit]
    return sessions(group) >= SESSIONS_FOR_STEP and 2 * sessions(late) > sessions(group) and _spans_days(late)


def _line(group: list[Said]) -> str:
    """The line for CLAUDE.md. Empty for a request that is a task, or the user's own to make."""
    request = group[0].request
    if group[0].is_rule:
        is_lasting = _spans_days(group) or sessions([said for said in group if said.is_rule]) > 1
        return _as_sentence(request.text) if is_lasting else ""
    is_reserved = request.stems[0] in STEERING or not (GO_AHEADS | OUTWARD).isdisjoint(request.stems)
    if _follows_edits(group) and len(request.stems) <= GENERAL and not is_reserved:
        return _as_sentence(request.general if request.forbids else f"after a change, {request.general}")
    return ""


def _as_sentence(text: str) -> str:
    """In CLAUDE.md a bare `@path` would import that file, and a tag could pass for the client's."""
    text = MENTION.sub(lambda found: found[0] if found[0][0] == "`" else f"`{found[0]}`", inert(text))
    is_chinese_or_japanese = is_han(text[-1]) or "ぁ" <= text[-1] <= "ー"
    return text[0].upper() + text[1:] + ("。" if is_chinese_or_japanese else ".")
