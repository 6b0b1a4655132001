"""Shell variables and functions."""

from __future__ import annotations

from harness.effects.model import GAP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List, Tuple, Union

    from harness.shell.nodes import Function

    # A list is an array. A tuple holds the values that a variable may have after branches that set it differently.
    Value = Union[str, List[str], Tuple[str, ...], Function, None]

MAX_ALTERNATIVES = 8


class Scope:
    """A subshell or a branch is a scope inside another. A new process sees only what is exported."""

    __slots__ = ("values", "outer", "is_process")

    def __init__(self, outer: Scope | None, is_process: bool = False) -> None:
        self.values: dict[str, Value] = {}
        self.outer = outer
        self.is_process = is_process

    def get(self, name: str) -> Value:
        """None if nothing is known. Arguments are the array `@`; a function is `name()`."""
        scope: Scope | None = self
        while scope:
            if name in scope.values:
                return scope.values[name]
            if scope.is_process and scope.outer and not name.startswith("export "):
                return scope.outer.get(name) if scope.outer.get("export " + name) else None
            scope = scope.outer
        return None

    def text(self, name: str) -> str:
        """A plain variable's value; empty if it has none."""
        value = self.get(name)
        return value if isinstance(value, str) else ""

    def export(self, variables: dict[str, str]) -> None:
        for name, value in variables.items():
            self.values[name] = value
            self.values["export " + name] = "yes"

    def exported(self) -> set[str]:
        names = {name[7:] for name in self.values if name.startswith("export ")}
        return names | self.outer.exported() if self.outer else names

    def merge(self, branches: list[Scope]) -> None:
        """Take over what these inner scopes set, given that one of them ran."""
        for name in {name for branch in branches for name in branch.values}:
            values = [branch.get(name) for branch in branches]
            texts: list[str] = []
            for value in values:
                if isinstance(value, (str, tuple)):
                    texts += [value] if isinstance(value, str) else value
                elif value is None and name.isidentifier():
                    texts.append(GAP)
            if texts:
                texts = list(dict.fromkeys(texts))
                self.values[name] = (
                    texts[0] if len(texts) == 1 else GAP if len(texts) > MAX_ALTERNATIVES else tuple(texts)
                )
            else:
                known = [value for value in values if value is not None]
                self.values[name] = max(
                    known, key=lambda value: len(value) if isinstance(value, list) else 0, default=None
                )
