"""The metrics that depend on order: what followed a stop, and where the owner stepped in."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import Any

from harness.base import times
from harness.clients.call_input import is_same_call
from harness.clients.transcript import Call, Origin, Prompt
from harness.retro.stop_messages import RecordedStops
from harness.workspace.redactor import Redactor

LONGEST_QUOTE = 500
CORRECTS = re.compile(
    r"(?i)\W*(?:(?:no|nope|wait|stop|wrong|нет|стоп)\s*(?:[,.!:—-]|$)|no,? (?:i|we|you|use|don\W?t|not)\b"
    r"|(?:please )?(?:don\W?t|do not|revert|undo)\b(?! (?:forget|worry))|(?:that|this)(?:\Ws| is) (?:not|wrong)\b"
    r"|i (?:said|told you|meant|didn\W?t (?:ask|say|mean))\b|why (?:did|are) you\b|actually\b"
    r"|you (?:forgot|missed|broke|didn\W?t|should(?:n\W?t| not)? have)\b|не так\b|不对|不要|错了)"
)


def day_of(moment: float) -> str:
    return times.day(moment) if moment > 0 else ""


class Stops:
    """Our denies and asks by rule, each with what came next in its transcript."""

    def __init__(self, recorded: RecordedStops) -> None:
        self.recorded = recorded
        self.outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        self.open: list[tuple[Call, set[str]]] = []

    def call(self, call: Call) -> bool:
        """Whether we stopped this one."""
        rules = set(self.recorded.of(call))
        if self.open and call.reply != self.open[0][0].reply:  # a parallel call was made before the stop was seen
            for stopped, its_rules in self.open:
                self._count(its_rules, _reaction(stopped, call, bool(rules & its_rules)))
            self.open.clear()
        if call.has_run:
            self._count(rules, "approved")
        elif call.outcome == "rejected" and call.decided_by == "user":
            self._count(rules, "rejected")
        elif rules:
            self.open.append((call, rules))
        return bool(rules)

    def settle(self, outcome: str) -> None:
        while self.open:
            self._count(self.open.pop()[1], outcome)

    def _count(self, rules: set[str], outcome: str) -> None:
        for rule in rules:
            self.outcomes[rule][outcome] += 1

    def by_rule(self, redactor: Redactor) -> dict[str, Any]:
        ranked = sorted(self.outcomes.items(), key=lambda pair: (-sum(pair[1].values()), pair[0]))
        return {
            redactor.text(rule, LONGEST_QUOTE): {"count": sum(counts.values()), "next": dict(counts)}
            for rule, counts in ranked
        }


def _reaction(stopped: Call, call: Call, is_same_rule: bool) -> str:
    if is_same_call(stopped, call):
        return "tried the same call"
    if is_same_rule:
        return "stopped again"
    if call.asks_user:
        return "asked the user"
    for advice in re.findall(r"(?m)^Instead: (.+)", f"{stopped.result}\n{stopped.asked}"):
        start = re.split(r"<| {2}", advice)[0].strip()  # up to a placeholder or a remark
        if " " in start and start in call.command:
            return "took the advice"
    return "made another call"


class Corrections:
    """Finds where the user corrected the agent.

    `call` and `prompt` say whether theirs starts a new one. A refusal and the words that follow it are one.
    """

    def __init__(self) -> None:
        self.found: list[dict[str, str]] = []
        self.wordless: dict[str, str] | None = None

    def call(self, call: Call) -> bool:
        if call.outcome == "rejected" and call.decided_by == "user":
            self.wordless = self._add(call.at, "rejected", call.tool)
            return True
        if call.outcome == "ok":
            self.end_turn()
        return False

    def prompt(self, prompt: Prompt) -> bool:
        if prompt.kind in ("command", "answer") and not CORRECTS.match(prompt.text):
            self.end_turn()
            return False
        entry = self.wordless
        if not entry and (prompt.kind in ("interrupt", "correction") or CORRECTS.match(prompt.text)):
            entry = self._add(prompt.at, "interrupted" if prompt.kind == "interrupt" else "corrected")
        if not entry:
            return False
        entry["text"] = prompt.text
        is_new, self.wordless = entry is not self.wordless, None if prompt.text else entry
        return is_new

    def end_turn(self) -> None:
        self.wordless = None

    def _add(self, at: Origin, kind: str, tool: str = "") -> dict[str, str]:
        moment = times.stamp(at.time) if at.time > 0 else ""
        self.found.append({"time": moment, "session": at.session, "kind": kind, "tool": tool, "text": ""})
        return self.found[-1]

    def listed(self, redactor: Redactor) -> list[dict[str, str]]:
        ordered = sorted(self.found, key=lambda entry: entry["time"])
        return [{name: redactor.text(text, LONGEST_QUOTE) for name, text in entry.items()} for entry in ordered]
