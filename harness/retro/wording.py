"""The requests in a sentence, without the politeness around them, and the words by which two are compared."""

# ruff: noqa: RUF001 (Russian and Chinese are meant)
from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.text.phrases import HAN
from harness.text.stems import stem

LONGEST = 200  # characters; more is a task's description
QUESTION_MARKS = ("?", "？")
FILLER = (
    r"(?:(?:yes|yeah|yep|no|nope|ok|okay|oh|ah|hmm+|cool|great|good|thanks|so|now|and|but|then|also|just|first|next"
    r"|finally|actually|maybe|btw|again|double|i think)\b(?!-)|[\s,:;.!—-])*"
)
ASKING = (
    r"(?:(?:can|could|would|will|shall|should) (?:you|we)|(?:you|we) (?:should|must|need to|have to)|let'?s|please|pls"
    r"|i(?: would|'d)? (?:like|want|need) (?:you )?to|(?:remember|make sure|be sure|don't forget) to)\b"
)
LEAD = re.compile(rf"(?i){FILLER}(?P<asking>(?:{ASKING}{FILLER})*)")
TAIL = re.compile(r"(?i)(?:[\s,:.!?…。！？]|\b(?:please|pls|thanks|too|as well|again|now|then|for me)\b){1,12}$")
COMMON_VERBS = ("add", "run", "update", "write", "use", "fix", "check", "document", "format", "verify")
JOINED_VERB = rf"(?:,? and|,) (?=(?:also )?(?:{'|'.join(COMMON_VERBS)}) )"
NEXT_STEP = re.compile(rf"(?i){JOINED_VERB}|;\s|,? and then |, then |\s[-—]+>?\s|, (?:and )?(?=please|can |could |let)")
# A clause that starts with one of these, or with a question's verb, states or asks something and orders nothing.
NO_ORDER = frozenset(
    "a an the this that these those there here it its i we you he she they my our your their what which who why how"
    " where when is are was were am does did has had isn aren wasn doesn didn all any some both each one if as in on"
    " at of for with from to by not still only same while more".split()
)
FUNCTION_WORDS = NO_ORDER | frozenset(
    "and or but so then also just me us them be been do have can could would should will please let about into up out"
    " too very more other again now s t d m ll re ve don dont never no always".split()
)
DENIAL = re.compile(r"(?i)(?:do not|don'?t|never|stop|avoid|no more|(?:никогда )?не)\b|不要|别|永远不要")
# What makes a request that of one moment: "add a test for this".
POINTING = re.compile(r"(?i)(?: (?:for|to|in|on|of|about))? (?:this|that|it|these|those|here)$")
WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
STEM = 6
REJECTING = re.compile(r"(?i)\b(?:not|never|don'?t|instead of|rather than|over|не)\b([^,;.]*)")
CHECKS = {
    **dict.fromkeys(("test", "tests"), "tests"),
    **dict.fromkeys(("lint", "linter", "linting"), "linter"),
    **dict.fromkeys(("fmt", "formatter"), "formatter"),
    **dict.fromkeys(("typecheck", "tsc", "mypy"), "type checker"),
    "build": "build",
}
SHORT_REPORT = 8  # words
REPORTS_FAILURE = re.compile(r"(?i)\b(?:fail\w*|broken?|fix (?:the |all )?(?:\w+ )?(?:tests?|lint\w*|build))\b")
NO_REPORT = re.compile(r"(?i)\b(?:add|write|should|if|when|not|never|always|don'?t|ignore|skip|first)\b")
# Said of the same thing: a user who asks to "write tests" one day asks to "add a test" the next.
SYNONYMS = {"write": "add", "create": "add", "include": "add", "document": "doc", "linter": "lint", "respond": "reply"}
SAME = {stem(word)[:STEM]: stem(other) for word, other in SYNONYMS.items()}


class Request(NamedTuple):
    text: str
    stems: tuple[str, ...]  # in an order, the verb's comes first
    forbids: bool
    is_plain_order: bool  # its first word is surely a verb
    rejected: frozenset[str]  # the stems of what it rules out, as in "tabs, not spaces"

    @property
    def general(self) -> str:
        """The text as part of a sentence, without a "for this" at its end."""
        text = self.text.lower() if self.text.isupper() else self.text[0].lower() + self.text[1:]
        return POINTING.sub("", text)


def requests_in(sentence: str) -> Iterator[Request]:
    """Each step that the sentence asks for, as an order: "ok, can we add a test please?" gives "add a test"."""
    is_question = sentence.endswith(QUESTION_MARKS)
    for clause in NEXT_STEP.split(sentence):
        request = statement(clause)
        first = _first_word(request.text)
        is_order = first.isalpha() and first not in NO_ORDER and (not is_question or _lead(clause)["asking"])
        if is_order and request.stems:
            yield request


def statement(sentence: str) -> Request:
    """The sentence without the politeness at its ends."""
    sentence = sentence.replace("’", "'")
    lead = _lead(sentence)
    text = TAIL.sub("", sentence[lead.end() :])
    denial, first = DENIAL.match(text), _first_word(text)
    rest = text[denial.end() :] if denial else text
    is_plain = bool(lead["asking"] or denial) or first in COMMON_VERBS or not first.isascii()
    rejected = frozenset(word for words in REJECTING.findall(text) for word in stems(words))
    return Request(text, stems(rest), bool(denial), is_plain, rejected)


def failing_checks(sentence: str) -> list[str]:
    """The checks that a short sentence reports as failing, or asks to have fixed."""
    words = WORD.findall(sentence.lower())
    if len(words) > SHORT_REPORT or not REPORTS_FAILURE.search(sentence) or NO_REPORT.search(sentence):
        return []
    return list(dict.fromkeys(CHECKS[word] for word in words if word in CHECKS))


def _lead(sentence: str) -> re.Match[str]:
    lead = LEAD.match(sentence)
    assert lead  # every part of it is optional
    return lead


def _first_word(text: str) -> str:
    return next(iter(WORD.findall(text.lower())), "")


def stems(text: str) -> tuple[str, ...]:
    """The distinct words that carry its meaning, in order and without their endings."""
    words = (stem(word)[:STEM] for word in WORD.findall(text.lower()) if word not in FUNCTION_WORDS)
    return tuple(dict.fromkeys(SAME.get(word, word) for word in words))
