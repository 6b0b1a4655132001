"""The plain file and process calls in a Python or JavaScript program, found without running it.

`python.scan` and `javascript.scan` return steps in program order:

    replace(path)  append(path)  edit(path)  touch(path)  mkdir(path)  chdir(path)
    delete(path)  delete-tree(path)  rmdir(path)
    move(src, dst)  copy(src, dst)  copy-tree(src, dst)  link(target, name)
    show(path)  show-variable(name)      the content or the value is printed
    shell(text)  run(*argv)  sql(database, statement)  http(method, url)
    wipe(database, what)                 a database client's own call that empties it
    eval-input()  eval-download(url)     it executes what it read from stdin, or fetched
    unreadable(cause)                    a part of the program could not be read

Either language is read into one tree (`nodes`). The `walker`, built on `statements` and `expressions`, follows `values`
through it and hands each call to the `library`, whose functions are described in the `*_calls` modules.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Optional

    Environment = Callable[[str], Optional[str]]  # a variable's value by its name; None if it is not known to be set

WILD = "\1"  # before a path that is a glob pattern


class Step:
    __slots__ = ("kind", "args")

    def __init__(self, kind: str, args: tuple[str, ...] = ()) -> None:
        self.kind = kind
        self.args = args

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and (self.kind, self.args) == (other.kind, other.args)

    def __hash__(self) -> int:
        return hash((self.kind, self.args))

    def __repr__(self) -> str:
        return f"Step({self.kind!r}, {self.args!r})"
