"""Standing rules, decisions, corrections, definitions and links, in the user's own words."""

# ruff: noqa: RUF001 (Russian and Chinese are meant)
from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from harness.clients.user_words import own_words
from harness.memory.backlog import Streams
from harness.memory.entries import FAIR, STRONG, WEAK, id_of
from harness.memory.learn import Lesson, keep_latest
from harness.text.own_sentences import own_sentences
from harness.text.standing import is_base_form, is_for_now, is_russian_imperative, says_from_now_on

# Left to `re` to compile on first use: most runs have no prompt to read.
QUOTED = r'"[^"]*"|“[^”]*”|«[^»]*»|「[^」]*」|`[^`]*`'
OPENER = (
    r"(?:[-*•]\s|\d+[.)]\s|(?:please|also|and|but|oh|ok(?:ay)?|btw|by the way|important|rule|one more thing"
    r"|пожалуйста|и|кстати|важно|ещё)\b|另外|还有|注意|请|[\s,:*，：])*"
)
ONE_TIME = r"[?？]|[吗呢]\W*$|\bmaybe\b|为什么|[:：]$|\b(?:do|touch|change|use) (?:it|that|this)(?: again)?\W*$"
# In a longer prompt, only the session's model can tell a rule from the task's details.
SHORT = 400  # characters
MAX_OTHERS = 1  # sentences beside the rules
# Where "always" or "never" can start an order. The groups are the words that may be its verb.
ALWAYS = (
    r"(?:^|^(?:in|for|when|whenever|before|after)\b[^,]{2,60}, |^in this \w+ |; | [-—] )"
    r"(?:(?:we|you)(?: should| must)? |(?:make sure|remember) (?:to|you) |please )?(?:always|never) (\w+)"
)
RUSSIAN_ALWAYS = r"(?:в этом \w+,? )?(?:всегда|(?:больше )?никогда (?:больше )?не|больше не) (\w+) ?(\w*)"
KINDS = [
    (
        "constraints",
        STRONG,
        r"^going forward\b|\bgoing forward\W*$|^in (?:the )?future,|^as a rule\b"
        r"|^(?:don't|do not) ever\b|^(?:don't|do not) .*\b(?:any ?more|ever again)\b"
        r"|^мы (?:всегда|никогда не) \w+[еи]м\b|^теперь всегда\b"
        r"|^(?:以后|今后)|永远(?:不要|别)|^(?:始终|总是|永远)(?:要|使用|用|先)|^禁止|每次.*都要",
    ),
    ("facts", STRONG, r"^(?:remember(?: that\b|:)|запомни(?:те)?\b|记住)"),
    (
        "decisions",
        STRONG,
        r"^(?:we(?:'ve| have)? (?:decided|agreed|chose|settled on)\b|decision:"
        r"|(?:мы )?решили\b|我们?决定|决定[使采]?用)",
    ),
    ("decisions", WEAK, r"^(?:let's|we'll) (?:go|stick) with .*\b(?:for|because|instead of)\b"),
    (
        "facts",
        FAIR,
        r"^(?:(?:no|actually)\W+)?(?:we|this (?:project|repo)) (?:don't |doesn't )?uses? \S+(?:,? not\b|.* here\b)"
        r"|^(?:нет, )?(?:мы используем|у нас) \S+, а не |^(?:不对?，)?我们用的?是?.*不是",
    ),
    (
        "glossary",
        FAIR,
        r"^(?!(?:it|this|that|which|what|so)\b)\S+(?: \S+)? (?:stands for|is short for|is our (?:name|term) for) "
        r"|^(?:_|\w+) (?:here means|means here) |^_ means |^(?:by|when i say) .{1,30} (?:i|we) mean "
        r"|^_ (?:— это|означает) |^под .{1,30} (?:я имею|мы имеем) в виду|^(?![这那我你])\S{1,12} ?(?:指的是|是指)",
    ),
    (
        "links",
        FAIR,
        r"(?:\b(?:docs|documentation|spec|dashboard|staging|wiki|runbook|tracker|документаци\w+|стенд)\b|文档|地址)"
        r".{0,40}https?://(?!localhost|127\.)(?!\S*/(?:pull|issues|runs|commit)/\d)",
    ),
]
PREFERENCE = r"(?:don't|do not|use|prefer|avoid|no, use|не|используй\w*)\b|不要|别|使用"


def learn(events: Streams, notes: dict[str, Any]) -> Iterator[Lesson]:
    """A lesson for each sentence that will last. `notes` has the session in which each preference was first said."""
    lessons = {}
    for event in events["user-prompts"]:
        sentences = _sentences(event.get("text", ""))
        kinds = {sentence: _kind_of(sentence, event.get("session", ""), notes) for sentence in sentences}
        if list(kinds.values()).count(None) <= MAX_OTHERS:
            for sentence, kind in kinds.items():
                if kind:
                    lessons[sentence] = Lesson(kind[0], sentence, event["time"], "prompt", kind[1])
    keep_latest(notes, 2000)
    yield from lessons.values()


def _kind_of(sentence: str, session: str, notes: dict[str, Any]) -> tuple[str, int] | None:
    """The topic and weight of a sentence that will last."""
    plain = re.sub(QUOTED, "_", sentence.lower().replace("’", "'"))
    plain = re.sub(r"(https?://[^\s?]+)\?\S+", r"\1", re.sub(OPENER, "", plain, count=1))
    if not 6 <= len(sentence) <= 300 or re.search(ONE_TIME, plain):
        return None
    if says_from_now_on(plain) or _orders_for_always(plain):
        return "constraints", STRONG
    for topic, weight, pattern in KINDS:
        if re.search(pattern, plain):
            return topic, weight
    is_repeated = re.match(PREFERENCE, plain) and notes.setdefault(id_of(sentence), session) != session
    return ("constraints", FAIR) if is_repeated else None


def _orders_for_always(plain: str) -> bool:
    if russian := re.match(RUSSIAN_ALWAYS, plain):
        return any(map(is_russian_imperative, russian.groups()))
    return any(map(is_base_form, re.findall(ALWAYS, plain)))


def _sentences(text: str) -> list[str]:
    """What the user typed in a short prompt that is not limited to the day, and that quotes nobody."""
    sentences = own_sentences(own_words(text))
    if sum(map(len, sentences)) > SHORT or any(map(is_for_now, sentences)):
        return []
    return [sentence for sentence in sentences if "…" not in sentence]
