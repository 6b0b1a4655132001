"""Shell variables and functions."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import List, Tuple, Union

    from harness.guard.shell.nodes import Function

    # A list is an array. A tuple holds the values that a variable may have after branches that set it differently.
    Value = Union[str, List[str], Tuple[str, ...], Function, None]

MAX_ALTERNATIVES = 8
EXPORT = "export "  # before a name, the mark that it is exported
DIALECT = "-shell"  # which shell this process is; unset where that is not known
KEYS = "keys "  # before the name of an associative array, whose values are an ordinary one
OPTION = "-o "  # before the name of an option of `setopt` or `shopt`


class Scope:
    """What is set now, in one table, so that a look-up takes the same time however deep the command stands.

    A subshell, a branch or a function is a frame, which remembers what it replaced and puts that back when it is left.
    Arguments are the array `@`; a function is `name()`.
    """

    __slots__ = ("table", "frames", "process")

    def __init__(self) -> None:
        self.table: dict[str, tuple[Value, int]] = {}  # with the process that set it
        self.frames: list[tuple[dict[str, tuple[Value, int] | None], int]] = [({}, 0)]
        self.process = 0

    def get(self, name: str) -> Value:
        """None if nothing is known. Of an outer process's variables, only those that it exported are."""
        if name not in self.table:
            return None
        value, process = self.table[name]
        if process < self.process and self.table.get(EXPORT + name, (None, self.process))[1] > process:
            return None
        return value

    def text(self, name: str) -> str:
        """A plain variable's value; empty if it has none."""
        value = self.get(name)
        return value if isinstance(value, str) else ""

    def __setitem__(self, name: str, value: Value) -> None:
        self.frames[-1][0].setdefault(name, self.table.get(name))
        self.table[name] = value, self.process

    def update(self, values: Mapping[str, Value]) -> None:
        for name, value in values.items():
            self[name] = value

    def export(self, variables: dict[str, str]) -> None:
        for name, value in variables.items():
            self[name] = value
            self.mark_exported(name)

    def mark_exported(self, name: str) -> None:
        if not self.is_exported(name):
            self[EXPORT + name] = "yes"

    def is_exported(self, name: str) -> bool:
        return EXPORT + name in self.table

    def exported(self) -> set[str]:
        return {name[len(EXPORT) :] for name in self.table if name.startswith(EXPORT)}

    def set_option(self, name: str, on: bool) -> None:
        self[OPTION + name] = "on" if on else ""

    def enter(self) -> None:
        self.frames.append(({}, self.process))

    def set_in_frame(self) -> list[str]:
        return list(self.frames[-1][0])

    def start_process(self) -> None:
        """For the rest of this frame."""
        self.process += 1

    def leave(self) -> dict[str, Value]:
        """Undo the frame, and give back what it had set. A script's timer may cut this, or a setting, short."""
        replaced, self.process = self.frames[-1]
        values = {}
        for name, before in replaced.items():
            values[name] = self.table.pop(name, (None, 0))[0]
            if before:
                self.table[name] = before
        self.frames.pop()
        return values

    def merge(self, branches: list[dict[str, Value]]) -> None:
        """Take over what these frames set, given that one of them ran."""
        for name in {name for branch in branches for name in branch}:
            values = [branch[name] if name in branch else self.get(name) for branch in branches]
            texts: list[str] = []
            for value in values:
                if isinstance(value, (str, tuple)):
                    texts += [value] if isinstance(value, str) else value
                elif value is None and name.isidentifier():
                    texts.append(UNKNOWN)
            if texts:
                texts = list(dict.fromkeys(texts))
                self[name] = texts[0] if len(texts) == 1 else UNKNOWN if len(texts) > MAX_ALTERNATIVES else tuple(texts)
            else:
                known = [value for value in values if value is not None]
                self[name] = max(known, key=lambda value: len(value) if isinstance(value, list) else 0, default=None)
