"""Telling an assignment from another word."""

from __future__ import annotations

from harness.guard.shell import NAME_CHARACTERS
from harness.guard.shell.nodes import Assignment, Expansion, Parameter, Text, Word


def assignment_in(word: Word) -> Assignment | None:
    """`word` as an assignment, if it has that form."""
    first = word.parts[0]
    if not isinstance(first, Text) or first.quoted:
        return None
    if "=" not in first.value:
        return _element_assignment(first.value, word) if "[" in first.value else None
    target, _, value = first.value.partition("=")
    name, subscript, index = target.rstrip("+").partition("[")
    if not name or name[0].isdigit() or not NAME_CHARACTERS.issuperset(name):
        return None
    parts = [Text(value, False), *word.parts[1:]]
    if subscript:
        return Assignment(name, Word((), None, [Word(parts)] if word.array is None else word.array), True, index[:-1])
    return Assignment(name, Word(parts, None, word.array), target.endswith("+"))


def _element_assignment(start: str, word: Word) -> Assignment | None:
    """`name[$index]=value` or `name["key"]=value`. Which element it sets is left unknown."""
    for at, part in enumerate(word.parts):
        if isinstance(part, Text) and not part.quoted and "]=" in part.value:
            head = Text(start.partition("[")[0] + "[\0]=" + part.value.partition("]=")[2], False)
            return assignment_in(Word([head, *word.parts[at + 1 :]]))
        if not isinstance(part, (Text, Parameter, Expansion)):  # as a word of a command, what it runs is still walked
            break
    return None
