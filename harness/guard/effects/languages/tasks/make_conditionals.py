"""The conditionals of a Makefile: `ifeq`, `ifdef` and their kin."""

from __future__ import annotations

from harness.guard.effects.languages.tasks.make_variables import Variables, first_word, plain, split_at_commas
from harness.guard.effects.model import UNKNOWN

CONDITIONS = ("ifeq", "ifneq", "ifdef", "ifndef")


class Branch:
    """Whether a branch is taken, and whether an earlier one of its conditional was. None is unknown."""

    def __init__(self, is_taken: bool | None, follows_taken: bool | None) -> None:
        self.is_taken = is_taken
        self.follows_taken = follows_taken

    def any_taken(self) -> bool | None:
        """Whether this branch or an earlier one is taken."""
        if self.is_taken or self.follows_taken:
            return True
        return None if None in (self.is_taken, self.follows_taken) else False


class Conditionals:
    """Those that are open at the line being read."""

    def __init__(self, variables: Variables) -> None:
        self.variables = variables
        self.branches: list[Branch] = []

    @property
    def is_skipping(self) -> bool:
        return bool(self.branches) and self.branches[-1].is_taken is False

    @property
    def is_certain(self) -> bool:
        """Whether make is known to read this line."""
        return all(branch.is_taken for branch in self.branches)

    def follow(self, word: str, rest: str) -> bool:
        """Take in a line, by its first word and the rest. False if it is no part of a conditional."""
        if word in CONDITIONS:
            # All inside a skipped branch is skipped, its `else` too.
            self.branches.append(Branch(False, True) if self.is_skipping else Branch(self._holds(word, rest), False))
        elif word == "else" and self.branches:
            self.branches.append(self._else_branch(self.branches.pop().any_taken(), rest))
        elif word == "endif":
            del self.branches[-1:]
        else:
            return False
        return True

    def _else_branch(self, follows_taken: bool | None, condition: str) -> Branch:
        if follows_taken:
            return Branch(False, True)
        holds = self._holds(*first_word(condition)) if condition else True
        return Branch(None if holds and follows_taken is None else holds, follows_taken)

    def _holds(self, condition: str, text: str) -> bool | None:
        expand = self.variables.expand
        if condition.endswith("def"):
            return bool(self.variables.raw(plain(expand(text)))) == (condition == "ifdef")
        written = split_at_commas(text[1:-1]) if text[:1] == "(" else text.replace("'", '"').split('"')[1::2]
        sides = [plain(expand(side)) for side in written]
        return None if len(sides) != 2 or UNKNOWN in "".join(sides) else (sides[0] == sides[1]) == (condition == "ifeq")
