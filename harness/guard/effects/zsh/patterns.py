"""Zsh's patterns: `(a|b)` and `<1-9>`; with the option extendedglob also `^a`, `a~b`, `a#` and `(#i)`."""

from __future__ import annotations

from harness.base.patterns import matches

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
    """Its characters, but with an escape, a set, a range of numbers or a whole group as one."""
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
        end = pattern.find("]", start + 2)
        while end > 0 and pattern[end - 1] == ":" and "[:" in pattern[start + 1 : end]:
            end = pattern.find("]", end + 1)
        return max(end, start) + 1
    if character == "<":
        end = pattern.find(">", start)
        return end + 1 if end > 0 and pattern[start + 1 : end].strip("0123456789") == "-" else start + 1
    end = start + 1
    while character == "(" and end < len(pattern) and pattern[end] != ")":
        end = _element_end(pattern, end)
    return end + 1 if character == "(" else end


def split(pattern: str, separator: str) -> list[str]:
    """At each `separator` that is outside groups and sets."""
    pieces: list[list[str]] = [[]]
    for element in elements(pattern):
        if element == separator:
            pieces.append([])
        else:
            pieces[-1].append(element)
    return ["".join(piece) for piece in pieces]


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
                wanted, *excluded = split(choice, "~") if self.extended and choice[-1:] != "~" else [choice]
                found = self._sequence(elements(wanted), {start})
                ends |= found.difference(*[self._ends(other, start) for other in excluded])
            self.known[pattern, start] = ends
        return self.known[pattern, start]

    def _sequence(self, sequence: list[str], positions: set[int]) -> set[int]:
        for index, element in enumerate(sequence):
            if self.extended and element == "^":
                rest = "".join(sequence[index + 1 :])
                return {end for at in positions for end in self._onward(at) - self._ends(rest, at)}
            if self.extended and (element == "#" or element.startswith("(#")):
                continue
            repeats = sequence[index + 1 : index + 3] if self.extended else []
            if repeats[:1] != ["#"] or repeats == ["#", "#"]:
                positions = self._step(element, positions)
            if repeats[:1] == ["#"]:
                positions = self._repeated(element, positions)
        return positions

    def _repeated(self, element: str, positions: set[int]) -> set[int]:
        fresh = positions
        while fresh:
            fresh = self._step(element, fresh) - positions
            positions = positions | fresh
        return positions

    def _onward(self, start: int) -> set[int]:
        return set(range(start, len(self.text) + 1))

    def _step(self, element: str, positions: set[int]) -> set[int]:
        text = self.text
        if element == "*":
            return self._onward(min(positions)) if positions else positions
        if element[0] == "(":
            return {end for at in positions for end in self._ends(element[1:-1], at)}
        if element[0] == "<" and len(element) > 1:
            return {end for at in positions for end in self._onward(at) if _in_range(text[at:end], element)}
        return {at + 1 for at in positions if at < len(text) and matches(element, text[at])}


def _in_range(digits: str, numbers: str) -> bool:
    low, _, high = numbers[1:-1].partition("-")
    return digits.isdecimal() and int(low or 0) <= int(digits) <= int(high or digits)
