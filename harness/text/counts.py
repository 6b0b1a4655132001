"""How many there are, in words; numbered names; and lists that name only their first few."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

FEW = 5


def counted(count: int, noun: str) -> str:
    """Like `1 commit` or `1,200 commits`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def first_free(name: str, is_taken: Callable[[str], object]) -> str:
    """The name or, if that is taken, the first of `name-2`, `name-3` and so on that is not."""
    free, count = name, 1
    while is_taken(free):
        count += 1
        free = f"{name}-{count}"
    return free


def megabytes(size: int) -> str:
    """A number of bytes, like `1.5 MB`."""
    return f"{size / (1 << 20):,.1f} MB"


def and_more(rest: int, lead: str = " ") -> str:
    """What follows a list that leaves out `rest` items. Empty if it leaves out none."""
    return f"{lead}and {rest:,} more" if rest > 0 else ""


def first_few(names: list[str], limit: int = FEW, between: str = ", ") -> str:
    """Like `a, b and 3 more`. Names that are phrases get `between` before the count too: `a; b; and 3 more`."""
    return between.join(names[:limit]) + and_more(len(names) - limit, " " if between == ", " else between)


def first_lines(lines: list[str], limit: int, indent: str = "") -> list[str]:
    """The first lines, and one that counts the rest."""
    return [*lines[:limit], and_more(len(lines) - limit, indent)] if len(lines) > limit else lines
