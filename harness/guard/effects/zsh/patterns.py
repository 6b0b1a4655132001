"""Zsh's patterns: `(a|b)` and `<1-9>`; with the option extendedglob also `^a`, `a~b`, `a#` and `(#i)`."""

from __future__ import annotations

from harness.base.patterns import end_of_set, matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.expansion import Field

SPECIAL = frozenset("\\*?[]()|<^~#")


def escaped(field: Field) -> str:
    """The pattern that a word's pieces make. What was quoted stands for itself."""
    return "".join(
        [
            "\\" + character if quoted and character in SPECIAL else character
            for piece, quoted in field
            for character in piece
        ]
    )


def elements(pattern: str) -> list[str]:
    """A pattern's characters, but with an escape, a set, a range of numbers or a whole group as one."""
    found, start = [], 0
    while start < len(pattern):
        end = _element_end(pattern, start)
        found.append(pattern[start:end])
        start = end
    return found


def _element_end(pattern: str, start: int) -> int:
    character = pattern[start]
    if character == "\\":
        return start + 2
    if character == "[":
        return max(end_of_set(pattern, start), start) + 1
    if character == "<":
        end = pattern.find(">", start)
        return end + 1 if end > 0 and pattern[start + 1 : end].strip("0123456789") == "-" else start + 1
    return _group_end(pattern, start) if character == "(" else start + 1


def _group_end(pattern: str, start: int) -> int:
    end = start + 1
    while end < len(pattern) and pattern[end] != ")":
        end = _element_end(pattern, end)
    return end + 1


def split(pattern: str, separator: str) -> list[str]:
    """The pieces between each `separator` that is outside groups and sets."""
    pieces: list[list[str]] = [[]]
    for element in elements(pattern):
        if element == separator:
            pieces.append([])
        else:
            pieces[-1].append(element)
    return ["".join(piece) for piece in pieces]


def split_exclusions(pattern: str, extended: bool) -> list[str]:
    """The wanted part of `a~b~c`, and then the excluded ones."""
    return split(pattern, "~") if extended and pattern[-1:] != "~" else [pattern]


class Pattern:
    """Matches by following every position that the text may have reached, so nothing is tried twice."""

    def __init__(self, source: str, extended: bool) -> None:
        self.extended = extended
        self.ignores_case = extended and "(#i)" in source
        self.source = source.lower() if self.ignores_case else source
        self.text = ""
        self.known: dict[tuple[str, int], set[int]] = {}

    def matches(self, text: str) -> bool:
        self.text, self.known = text.lower() if self.ignores_case else text, {}
        return len(self.text) in self._ends(self.source, 0)

    def _ends(self, pattern: str, start: int) -> set[int]:
        """Where a match of `pattern` that begins at `start` can end."""
        if (pattern, start) not in self.known:
            ends: set[int] = set()
            for choice in split(pattern, "|"):
                wanted, *excluded = split_exclusions(choice, self.extended)
                found = self._sequence(elements(wanted), {start})
                ends |= found.difference(*[self._ends(other, start) for other in excluded])
            self.known[pattern, start] = ends
        return self.known[pattern, start]

    def _sequence(self, sequence: list[str], positions: set[int]) -> set[int]:
        for index, element in enumerate(sequence):
            if not self.extended:
                positions = self._step(element, positions)
            elif element == "^":
                rest = "".join(sequence[index + 1 :])
                return {end for at in positions for end in self._onward(at) - self._ends(rest, at)}
            elif element != "#" and not element.startswith("(#"):
                positions = self._extended_step(element, sequence[index + 1 : index + 3], positions)
        return positions

    def _extended_step(self, element: str, following: list[str], positions: set[int]) -> set[int]:
        """Take an element once; before `#` any number of times, and before `##` at least once."""
        if following == ["#", "#"]:
            return self._repeated(element, self._step(element, positions))
        return self._repeated(element, positions) if following[:1] == ["#"] else self._step(element, positions)

    def _repeated(self, element: str, positions: set[int]) -> set[int]:
        fresh = positions
        while fresh:
            fresh = self._step(element, fresh) - positions
            positions = positions | fresh
        return positions

    def _onward(self, start: int) -> set[int]:
        return set(range(start, len(self.text) + 1))

    def _step(self, element: str, positions: set[int]) -> set[int]:
        """Where one element can end, from any of these positions."""
        if element == "*":
            return self._onward(min(positions)) if positions else positions
        return {end for at in positions for end in self._element_ends(element, at)}

    def _element_ends(self, element: str, start: int) -> set[int]:
        text = self.text
        if element[0] == "(":
            return self._ends(element[1:-1], start)
        if element[0] == "<" and len(element) > 1:
            return {end for end in self._onward(start) if _in_range(text[start:end], element)}
        return {start + 1} if start < len(text) and matches(element, text[start]) else set()


def _in_range(digits: str, numbers: str) -> bool:
    low, _, high = numbers[1:-1].partition("-")
    return digits.isdecimal() and int(low or 0) <= int(digits) <= int(high or digits)
