"""The syntax tree is Python's own. JavaScript is read into the same nodes, plus these."""

from __future__ import annotations

import ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STAND_IN = "_uNkNoWn_"  # UNKNOWN, in a spelling that a parser takes both as a name and inside a string
TOO_DEEP = "is nested too deeply to read"
TOO_LONG = "repeats too much to follow to its end"


class Unreadable(ast.stmt):
    """Stands for code that could not be read. `cause` follows "a program that" in a message."""

    def __init__(self, cause: str) -> None:
        self.cause = cause


class Function(ast.expr):
    def __init__(self, parameters: list[Any], body: list[Any]) -> None:
        self.parameters, self.body = parameters, body


class Store(ast.expr):
    """An assignment that declares nothing. In a pattern: a target with a default."""

    def __init__(self, target: Any, value: Any) -> None:
        self.target, self.value = target, value


class Block(ast.expr):
    def __init__(self, body: list[Any]) -> None:
        self.body = body
