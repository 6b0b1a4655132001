"""A call of a library function, and the register of what each function means."""

from __future__ import annotations

from . import Step
from .values import FALSE, NONE, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Optional

    from .library import Library

    Meaning = Callable[[Library, "Call"], Optional[Value]]

MEANINGS: dict[str, tuple[Meaning, list[str]]] = {}
ALIASES = {
    **dict.fromkeys(("fs/promises", "fs.promises", "fs-extra"), "fs"),
    **{"path.posix": "path", "posixpath": "os.path", "bun": "Bun", "mysql2/promise": "mysql2", "builtins.open": "open"},
}
ENVIRONMENTS = ("os.environ", "process.env", "Bun.env")
STREAMS = ("sys.stdout", "sys.stderr", "process.stdout", "process.stderr", "Bun.stdout")
INPUT = Value(leaks=(Step("eval-input"),))


def means(names: str, keywords: str = "") -> Callable[[Meaning], Meaning]:
    """Register what these functions do and give back. `keywords` name their first positional parameters.

    A Node name is listed without its `Sync`. A `<type>.method` takes its receiver as the first argument.
    """

    def register(meaning: Meaning) -> Meaning:
        MEANINGS.update(dict.fromkeys(names.split(), (meaning, keywords.split())))
        return meaning

    return register


def module(name: str) -> Value:
    name = name.split(":")[-1]  # node:fs, bun:sqlite
    return Value(name=ALIASES.get(name, name))


class Call:
    """One call of a library function. `options` has Python's keywords and JavaScript's trailing object."""

    def __init__(self, name: str, args: list[Value], named: dict[str, Value]) -> None:
        self.name, self.verb, self.args = name, name.rpartition(".")[2], args
        self.meaning, keywords = MEANINGS[name]
        self.options = dict(named)
        for arg in args[1:]:
            self.options.update(arg.fields or {})
        padded = [*args, *(named.get(key, NONE) for key in keywords[len(args) :]), NONE, NONE]
        self.first, self.second = padded[:2]

    def option(self, name: str) -> Value:
        return self.options.get(name, NONE)

    def has(self, name: str) -> bool:
        return self.option(name) not in (NONE, FALSE)
