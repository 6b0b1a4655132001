"""Whether a rule says only what the user said.

A real quote is not enough, since any rule could stand beside it. So each word of the rule that carries meaning has to
be in the quoted sentences, and be denied in the rule exactly if it is denied there.
"""

# ruff: noqa: RUF001 (Russian and Chinese are meant)
from __future__ import annotations

import re
from typing import NamedTuple

from harness.text.loosening import loosens
from harness.text.phrases import BREAK, words_of
from harness.text.standing import is_for_now
from harness.text.stems import stem

DENYING = frozenset(
    "no not never avoid stop without instead rather"  # and in Russian and Chinese
    " не нет никогда нельзя без вместо 不 别 勿 禁".split()
)
# What a rule may add to the user's words, or leave out.
NEUTRAL = DENYING | frozenset(
    "a an the this that these those it its them they their i me my we"
    " us our you your user user's is are be been do does"
    " to of in on at for with by as and or but so than because should must can will would please always ever any all"
    " use uses using used prefer prefers make keep new one want wants like from now going forward remember also just"
    " here project repo repository oh ok okay hey btw hmm ugh yes yeah actually anymore more let's"
    " и а но в на с для мы я ты это всегда пожалуйста используй использовать запомни нужно надо"
    " 请 要 的 了 都 用 使 我 们 你 是 以 后 总 止 记 住".split()
)
# Cut off a sentence, these change what the rest of it means.
LIMITING = frozenset(
    "if unless when whenever while until except only before after says said wrote если когда кроме только пишет"
    " 如 除 只 说".split()
)
TURNS = frozenset(("but", "always", "но", "всегда"))  # a denial ends here


class Message(NamedTuple):
    """What the user typed at one time. `about` is the question that it answers, or the command that it rejects."""

    sentences: list[str]
    about: str = ""
    rejects: bool = False


class Term(NamedTuple):
    stem: str
    is_denied: bool


def wording(rule: str, quote: str) -> str:
    """The entry's text. Unless the rule says just what the quote does, the quote stays with it."""
    adds_always = "always" in _words(rule) and "always" not in _words(quote)
    is_same = list(_terms(rule)) == list(_terms(quote)) and not adds_always
    return rule if is_same or not quote else f"{rule.strip()} (The user said: “{quote.strip()}”)"


def objection(rule: str, quote: str, messages: list[Message]) -> str:
    """Why the rule may not be stored unaided; empty if it may. Without a quote, the rule has to be one."""
    if loosens(rule) or loosens(quote):
        return "it would loosen a check"
    wanted = [word for word in _words(quote or rule) if word != BREAK]
    reason = "the user did not type these words in this session (pasted text and plans do not count)"
    for message in messages:
        if found := _find(wanted, message.sentences):
            reason = _misquotes(*found) or _departs(rule, found[0], message)
            if not reason:
                break
    return reason


def overlaps(sentence: str, quote: str) -> bool:
    """Whether the words of one run on, unbroken, in the other."""
    first, second = (" ".join(_words(text)).replace(f" {BREAK}", "")[1:] + " " for text in (sentence, quote))
    return first in second or second in first


def _words(text: str) -> list[str]:
    """As `words_of`, with "don't" and its like in two."""
    return words_of(re.sub(r"(?i)n['\u2019]t\b|(?<=\bdo)nt\b|(?<=\bcan)not\b", " not", text))


def _find(wanted: list[str], sentences: list[str]) -> tuple[str, list[str], list[str]] | None:
    """The sentences that hold these words in a row, and the words of theirs that come before and after."""
    words = [(word, number) for number, sentence in enumerate(sentences) for word in _words(sentence)]
    places = [at for at, (word, _) in enumerate(words) if word != BREAK]
    plain = [words[at][0] for at in places]
    for start in range(len(plain)) if wanted else ():
        if plain[start] == wanted[0] and plain[start : start + len(wanted)] == wanted:
            first, last = places[start], places[start + len(wanted) - 1]
            before = [word for word, number in words[:first] if number == words[first][1]]
            after = [word for word, number in words[last + 1 :] if number == words[last][1]]
            return "\n".join(sentences[words[first][1] : words[last][1] + 1]), before, after
    return None


def _misquotes(said: str, before: list[str], after: list[str]) -> str:
    if is_for_now(said):
        return "the user limited it to the task or the day"
    if loosens(said):
        return "it would loosen a check"
    lead = " ".join(before).rpartition(BREAK)[2].split()
    trail = " ".join(after).partition(BREAK)[0].split()
    starts_clause = lead[-1:] in (["and"], ["but"]) or (NEUTRAL - DENYING).issuperset(lead)
    if starts_clause and NEUTRAL.issuperset(trail) and LIMITING.isdisjoint(before + after):
        return ""
    return "the quote leaves out part of the user's sentence"


def _departs(rule: str, said: str, message: Message) -> str:
    """What the rule says that the user's sentences do not."""
    is_refusal = message.rejects or not DENYING.isdisjoint(_words(said))
    known = {*_terms(said), *(Term(term.stem, is_refusal) for term in _terms(message.about))}
    terms = _terms(rule)
    stems = {term.stem for term in known}
    if foreign := [word for term, word in terms.items() if term.stem not in stems]:
        return f"the rule has words that the quote lacks: {', '.join(foreign[:8])}"
    # "Do not amend commits; make a new commit" may name again what it has denied, but not the act itself.
    named_again = [term.stem for term in terms if term.is_denied][1:]
    if any(term not in known and (term.is_denied or term.stem not in named_again) for term in terms):
        return "the rule turns round what the user said"
    return "" if terms else "the rule says nothing on its own"


def _terms(text: str) -> dict[Term, str]:
    """The words that carry meaning, in order, each with how it was written. A denial reaches to its clause's end."""
    terms, is_denied = {}, False
    words = _words(text)
    for word, following in zip(words, words[1:]):
        if word == BREAK or (word in TURNS and following not in DENYING):
            is_denied = False
        elif word in DENYING:
            is_denied = True
        elif word not in NEUTRAL:
            terms[Term(stem(word), is_denied)] = word
    return terms
