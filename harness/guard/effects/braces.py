"""Brace expansion: `a{b,c}` and `{1..3}`."""

from __future__ import annotations

from harness import LimitError
from harness.guard.effects.model import UNKNOWN
from harness.guard.shell.nodes import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Dict, List, Union

    from harness.guard.shell.nodes import Part, Parts

    Tokens = List[Union[str, Part]]  # an unquoted character, or a part that takes no part in it
    Groups = Dict[int, List[int]]  # by the place of an opening brace: that, those of its commas, and where it closes

MAX_WORDS = 100_000
MAX_CHARACTERS = 1 << 24
MAX_SEQUENCE = 1000
MAX_SEQUENCE_TEXT = 64


def expand_braces(parts: Parts) -> list[Parts]:
    tokens: Tokens = []
    for part in parts:
        tokens += part.value if isinstance(part, Text) and not part.quoted else [part]
    return [_parts(variant) for variant in _expand(tokens, _groups(tokens), 0, len(tokens))]


def _groups(tokens: Tokens) -> Groups:
    """Find every group in one pass, so that unmatched braces cost nothing."""
    groups: Groups = {}
    open_groups: list[list[int]] = []
    for index, token in enumerate(tokens):
        if token == "{":
            open_groups.append([index])
        elif token in (",", "}") and open_groups:
            open_groups[-1].append(index)
            if token == "}":
                places = open_groups.pop()
                groups[places[0]] = places
    return groups


def _expand(tokens: Tokens, groups: Groups, start: int, end: int) -> list[Tokens]:
    variants: list[Tokens] = [[]]
    while start < end:
        choices = _choices(tokens, groups, groups[start]) if start in groups else []
        if choices:
            _check_size(len(variants) * len(choices), len(tokens))
            variants = [variant + choice for variant in variants for choice in choices]
            start = groups[start][-1]
        else:
            for variant in variants:
                variant.append(tokens[start])
        start += 1
    return variants


def _choices(tokens: Tokens, groups: Groups, places: list[int]) -> list[Tokens]:
    """What one group stands for; nothing if it is plain text, as `{a}` is."""
    if len(places) > 2:
        return [
            choice for left, right in zip(places, places[1:]) for choice in _expand(tokens, groups, left + 1, right)
        ]
    opener, closer = places
    if closer - opener >= MAX_SEQUENCE_TEXT:
        return []
    return _sequence("".join([token if isinstance(token, str) else UNKNOWN for token in tokens[opener + 1 : closer]]))


def _check_size(words: int, length: int) -> None:
    if words > MAX_WORDS:
        raise LimitError(f"one word expands to more than {MAX_WORDS:,} words")
    if words > 1 and words * length > MAX_CHARACTERS:
        raise LimitError("the braces in one word expand to too much text")


def _sequence(text: str) -> list[Tokens]:
    """The items of `first..last` or `first..last..step`; none if the text is neither."""
    pieces = text.split("..")
    if len(pieces) not in (2, 3):
        return []
    ends = pieces[:2]
    are_letters = all(len(end) == 1 and end.isalpha() for end in ends)
    try:
        first, last = map(ord, ends) if are_letters else map(int, ends)
        step = abs(int(pieces[2])) if len(pieces) == 3 else 1
    except ValueError:
        return []
    return _counted(first, last, max(step, 1), chr if are_letters else _number_format(ends))


def _counted(first: int, last: int, step: int, spell: Callable[[int], str]) -> list[Tokens]:
    if abs(last - first) // step >= MAX_SEQUENCE:
        return [[UNKNOWN]]
    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    return [[spell(number)] for number in numbers]


def _number_format(ends: list[str]) -> Callable[[int], str]:
    """How a sequence spells its numbers. A leading zero in either end pads them all."""
    is_padded = any(len(end) > 1 and end.startswith("0") for end in ends)
    width = max(map(len, ends)) if is_padded else 0
    return lambda number: f"{number:0{width}}"


def _parts(tokens: Tokens) -> Parts:
    parts: list[Part] = []
    run: list[str] = []
    for token in [*tokens, None]:
        if isinstance(token, str):
            run.append(token)
            continue
        if run:
            parts.append(Text("".join(run), False))
            run = []
        if token:
            parts.append(token)
    return parts
