"""Whether a newer statement repeats or contradicts an older one. In doubt, both stay."""

# ruff: noqa: RUF001 (Russian and Chinese are meant)
from __future__ import annotations

import re
from functools import lru_cache

from harness.text.phrases import HAN

FILLER = (
    r"\b(?:always|never|from now on|going forward|please|use|using|prefer|the|an?|we|you|i|should|must|do not|don't|not"
    r"|instead|rather|than|of|to|for|in|with|and|this|here|project|repo|only|ever|any ?more|no longer|stop|let's|will"
    r"|decided|actually|всегда|никогда|теперь|отныне|впредь|больше|использ\w+|вместо|только|пожалуйста|не|а|и|мы)\b"
    r"|从现在开始|从现在起|以后|今后|总是|始终|永远|一律|不要|而不是|禁止|必须|使用|[请都用别再改]"
)
REJECTED = (
    r"(?:(?:\bnever|\bdon't|\bdo not|\bstop|\bno longer) us(?:e|ing)|, not|\band not|\binstead of|\brather than"
    r"|\bвместо|\bа не|\bне использ\w+|(?:不要|别|禁止)再?使?用|而不是)\s*`?([a-zа-яё][a-zа-яё\d_-]*)"
)
SWAP = r", (?:not|use)\b|\b(?:instead|rather than|вместо|а не)\b|而不是|改用|，不要用"
RIVALS = [
    frozenset(family.split())
    for family in (
        "npm pnpm yarn bun",
        "pip uv poetry pipenv",
        "tabs spaces",
        "jest vitest mocha",
        "pytest unittest",
        "single double",
        "english russian chinese",
    )
]


@lru_cache(maxsize=None)
def terms(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words that carry the meaning, and those of them that are turned down."""
    text = text.lower().replace("’", "'")
    words = re.findall(rf"[{HAN}]|[^\W{HAN}]+(?:-[a-z\d]+)*", re.sub(FILLER, " ", text))
    return frozenset(words), frozenset(re.findall(REJECTED, text))


def filed_under(text: str) -> list[object]:
    words, rejects = terms(text)
    return [_gist(words), *(("wants", word) for word in words - rejects), *(("rejects", word) for word in rejects)]


def sought_under(text: str) -> list[object]:
    """Whatever `text` replaces is `filed_under` one of these keys, so the rest need no comparing."""
    words, rejects = terms(text)
    wants = words - rejects
    unwanted = rejects.union(*(family - wants for family in RIVALS if family & wants))
    return [_gist(words), *(("wants", word) for word in unwanted), *(("rejects", word) for word in wants)]


def _gist(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in words if not word.isdecimal())


def replaces(new: str, old: str) -> bool:
    (new_words, new_rejects), (old_words, old_rejects) = terms(new), terms(old)
    if new_words == old_words:
        return bool(new_words)
    differing = new_words ^ old_words
    if len(differing) == 2 and len(new_words) == len(old_words) > 2 and all(map(str.isdecimal, differing)):
        return True
    new_wants, old_wants = new_words - new_rejects, old_words - old_rejects
    disputed = new_rejects & old_wants | old_rejects & new_wants | _rivals_between(new_wants, old_wants)
    # What is left says where each applies. Apart from the name of its replacement, the new one must be no narrower.
    narrower = new_words - old_words - disputed - new_rejects
    is_swap = bool(new_rejects & old_wants and re.search(SWAP, new.lower()))
    names_replacement = is_swap and not any(disputed >= family for family in RIVALS)
    return bool(disputed) and len(narrower) <= (1 if names_replacement else 0)


def _rivals_between(new: frozenset[str], old: frozenset[str]) -> frozenset[str]:
    """The words of each family from which the two statements want different members."""
    families = [family for family in RIVALS if family & new and family & old and not family & new & old]
    return frozenset().union(*families)
