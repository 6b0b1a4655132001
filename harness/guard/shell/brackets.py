"""The brackets that belong to a word: `<(command)`, `!(a|b)`, and zsh's `=(command)`, `*(N)` and `<1-9>`."""

from __future__ import annotations

from harness.guard.shell import ShellSyntaxError
from harness.guard.shell.nodes import Substitution, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shell.nodes import Part
    from harness.guard.shell.words import WordReader


def extend_word(reader: WordReader, parts: list[Part], start: int, plain: str) -> bool:
    """Add what the `(`, `<` or `>` here opens to a word's `parts`; False if the word ends there instead.

    The word began at `start`, and `plain` is the unquoted text just before the bracket.
    """
    text, here = reader.text, reader.position
    if text.startswith(("<(", ">("), here):
        reader.position += 2
        parts.append(Substitution(text[here : here + 2], reader.substitution_body(), False))
    elif here == start + 1 and text.startswith("=(", start):
        reader.position += 1
        parts[-1] = Substitution("<(", reader.substitution_body(), False)
    elif text[here] == "<" and (numbers := reader.number_range(here)):
        reader.position += len(numbers)
        parts.append(Text(numbers, False))
    elif text[here] == "(" and _starts_group(reader, plain):
        parts += _pattern_group(reader)
    else:
        return False
    return True


def _starts_group(reader: WordReader, plain: str) -> bool:
    """Whether the parenthesis after `plain` is part of a pattern, unlike those of `name=(…)` and `name()`."""
    return bool(plain or reader.zsh) and not plain.endswith("=") and not reader.empty_parentheses()


def _pattern_group(reader: WordReader) -> list[Part]:
    """Read the parentheses of an extended glob or of a zsh qualifier."""
    parts: list[Part] = []
    open_groups = 0
    while True:
        parts += reader.parts_until("()\n", False)
        character = reader.text[reader.position]
        if character == "\n":
            raise ShellSyntaxError("unclosed (")
        reader.position += 1
        parts.append(Text(character, False))
        open_groups += 1 if character == "(" else -1
        if not open_groups:
            return parts
