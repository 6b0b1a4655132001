"""Shell variables and functions."""

from __future__ import annotations

from harness import LimitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import List, Literal, Tuple, Union

    from harness.guard.shell.nodes import Function

    # A list is an array. A tuple holds the values that a variable may have after branches that set it differently.
    Value = Union[str, List[str], Tuple[str, ...], Function, None]
    # A variable is kept under its name, and all else under a kind and a name. The kind "keys" holds those of an
    # associative array, whose values are an ordinary one. An "option" is one of `set`, `setopt` or `shopt`.
    Kind = Literal["function", "exported", "local", "keys", "option", "shell"]
    Key = Union[str, Tuple[Kind, str]]

DIALECT: Key = ("shell", "dialect")  # which shell this process is; unset where that is not known
ERREXIT: Key = ("option", "errexit")
XTRACE: Key = ("option", "xtrace")
MAX_LISTED = 250_000  # entries that `exported` may go through in one call, since each test run asks anew


class Scope:
    """What is set now, in one table, so that a look-up takes the same time however deep the command stands.

    A subshell, a branch or a function is a frame, which remembers what it replaced and puts that back when it is left.
    Arguments are the array `@`.
    """

    __slots__ = ("table", "frames", "process", "listed")

    def __init__(self) -> None:
        self.table: dict[Key, tuple[Value, int]] = {}  # with the process that set it
        self.frames: list[tuple[dict[Key, tuple[Value, int] | None], int]] = [({}, 0)]
        self.process = 0
        self.listed = 0

    def get(self, key: Key) -> Value:
        """The value; None if nothing is known. Of an outer process, only the variables that it exported are."""
        if key not in self.table:
            return None
        value, process = self.table[key]
        return value if process >= self.process or self._was_exported(key, process) else None

    def _was_exported(self, key: Key, process: int) -> bool:
        mark = self.table.get(("exported", key)) if isinstance(key, str) else None
        return mark is not None and mark[1] <= process

    def text(self, key: Key) -> str:
        """A plain variable's value; empty if it has none."""
        value = self.get(key)
        return value if isinstance(value, str) else ""

    def __setitem__(self, key: Key, value: Value) -> None:
        self.frames[-1][0].setdefault(key, self.table.get(key))
        self.table[key] = value, self.process

    def update(self, values: Mapping[Key, Value]) -> None:
        for key, value in values.items():
            self[key] = value

    def export(self, variables: dict[str, str]) -> None:
        for name, value in variables.items():
            self[name] = value
            self.mark_exported(name)

    def mark_exported(self, name: str) -> None:
        if not self.is_exported(name):
            self["exported", name] = "yes"

    def is_exported(self, name: str) -> bool:
        return ("exported", name) in self.table

    def exported(self) -> set[str]:
        self.listed += len(self.table)
        if self.listed > MAX_LISTED:
            raise LimitError("it runs tests or seeds too often for the number of variables that it sets")
        marks = [key for key in self.table if isinstance(key, tuple)]
        return {name for kind, name in marks if kind == "exported"}

    def has_option(self, name: str) -> bool:
        return bool(self.get(("option", name)))

    def set_option(self, name: str, on: bool) -> None:
        self["option", name] = "on" if on else ""

    def enter(self) -> None:
        self.frames.append(({}, self.process))

    def set_in_frame(self) -> list[Key]:
        return list(self.frames[-1][0])

    def start_process(self) -> None:
        """Make the rest of this frame a child process, which sees only what was exported."""
        self.process += 1

    def leave(self) -> dict[Key, Value]:
        """Undo the frame, and give back what it had set. A script's timer may cut this, or a setting, short."""
        replaced, self.process = self.frames[-1]
        values = {}
        for key, before in replaced.items():
            values[key] = self.table.pop(key, (None, 0))[0]
            if before:
                self.table[key] = before
        self.frames.pop()
        return values
