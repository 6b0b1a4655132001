"""Finding phrases in prose, whatever its letter case and punctuation. The prompt hook needs it, so it has no `re`."""

# ruff: noqa: RUF001 (Chinese punctuation is meant)
from __future__ import annotations

BREAK = "|"  # the word that stands between clauses, and at both ends of a sentence
BREAKS = ",;:()!?—–…，；：（）！？。、\n"
HAN = "\u4e00-\u9fff"  # as a pattern has a range


def is_han(character: str) -> bool:
    return HAN[0] <= character <= HAN[-1]


def words_of(text: str) -> list[str]:
    """The words in lower case, with BREAK for punctuation. A Chinese character is a word, and so is `--a-flag`."""
    spaced = "".join([_spaced(character) for character in text.lower().replace("’", "'").replace("ё", "е")])
    words = [BREAK]
    for piece in spaced.split():
        word = piece.strip("'_").rstrip(".") if piece.strip("-") else BREAK
        for part in (word, BREAK if piece.endswith(".") else ""):
            if part and not part == words[-1] == BREAK:
                words.append(part)
    return words if words[-1] == BREAK else [*words, BREAK]


def _spaced(character: str) -> str:
    if character in BREAKS:
        return f" {BREAK} "
    if is_han(character):
        return f" {character} "
    return character if character.isalnum() or character in "'-_./=@$~" else " "


def spaced_words(text: str) -> str:
    """The words as one string, in which `Phrases` look."""
    return f" {' '.join(words_of(text))} "


class Phrases:
    """A comma-separated list. `|` in a phrase is the edge of a clause, and a last `*` stands for any ending."""

    def __init__(self, listed: str) -> None:
        self._needles = [_needle(phrase.strip()) for phrase in listed.split(",")]

    def are_in(self, spaced: str) -> bool:
        return any(needle in spaced for needle in self._needles)

    def after(self, spaced: str) -> list[list[str]]:
        """For each phrase that is found, the words that follow it in its clause."""
        rests = [rest for needle in self._needles for rest in spaced.split(needle)[1:]]
        return [rest.partition(BREAK)[0].split() for rest in rests]


def _needle(phrase: str) -> str:
    if is_han(phrase[-1]) or is_han(phrase[0]):
        phrase = " ".join(phrase.replace(" ", ""))
    return f" {phrase[:-1]}" if phrase.endswith("*") else f" {phrase} "
