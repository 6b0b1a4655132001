"""Brace expansion: `a{b,c}` and `{1..3}`."""

from __future__ import annotations

from harness import LimitError
from harness.guard.effects.model import UNKNOWN
from harness.guard.shell.nodes import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List, Union

    from harness.guard.shell.nodes import Part, Parts

    Tokens = List[Union[str, Part]]  # an unquoted character, or a part that takes no part in it

MAX_WORDS = 100_000
MAX_CHARACTERS = 1 << 24
MAX_SEQUENCE = 1000


def expand_braces(parts: Parts) -> list[Parts]:
    tokens: Tokens = []
    for part in parts:
        tokens += part.value if isinstance(part, Text) and not part.quoted else [part]
    # Where each brace closes and its commas stand, found in one pass so that unmatched braces cost nothing.
    groups: dict[int, list[int]] = {}
    open_groups: list[list[int]] = []
    for index, token in enumerate(tokens):
        if token == "{":
            open_groups.append([index])
        elif token in (",", "}") and open_groups:
            open_groups[-1].append(index)
            if token == "}":
                groups[open_groups[-1][0]] = open_groups[-1]
                open_groups.pop()
    return [_parts(variant) for variant in _expand(tokens, groups, 0, len(tokens))]


def _expand(tokens: Tokens, groups: dict[int, list[int]], start: int, end: int) -> list[Tokens]:
    variants: list[Tokens] = [[]]
    while start < end:
        marks = groups.get(start, [])
        choices = [
            each for a, b in zip(marks, marks[1:]) if len(marks) > 2 for each in _expand(tokens, groups, a + 1, b)
        ]
        if len(marks) == 2 and marks[1] - start < 64:
            choices = _sequence(
                "".join([each if isinstance(each, str) else UNKNOWN for each in tokens[start + 1 : marks[1]]])
            )
        if len(variants) * len(choices) > MAX_WORDS:
            raise LimitError(f"one word expands to more than {MAX_WORDS:,} words")
        if len(variants) * len(choices) * len(tokens) > MAX_CHARACTERS and len(variants) * len(choices) > 1:
            raise LimitError("the braces in one word expand to too much text")
        if choices:
            variants = [variant + choice for variant in variants for choice in choices]
            start = marks[-1]
        else:
            for variant in variants:
                variant.append(tokens[start])
        start += 1
    return variants


def _sequence(text: str) -> list[Tokens]:
    ends = text.split("..")
    if len(ends) not in (2, 3):
        return []
    letters = all(len(end) == 1 and end.isalpha() for end in ends[:2])
    try:
        first, last = map(ord, ends[:2]) if letters else map(int, ends[:2])
        step = abs(int(ends[2])) or 1 if len(ends) == 3 else 1
    except ValueError:
        return []
    if abs(last - first) // step >= MAX_SEQUENCE:
        return [[UNKNOWN]]
    width = max(map(len, ends[:2])) if any(len(end) > 1 and end.startswith("0") for end in ends[:2]) else 0
    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    return [[chr(number) if letters else f"{number:0{width}}"] for number in numbers]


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
