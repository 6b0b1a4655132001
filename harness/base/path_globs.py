"""Globs over whole paths: `*` stays within a name, `**` takes any folders, and braces give alternatives."""

from __future__ import annotations

from harness.base.patterns import is_wild, matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_ALTERNATIVES = 256


def alternatives(glob: str, past_limit: str = "*") -> list[str]:
    """The globs that one with braces stands for: `*.{js,ts}` is `*.js` and `*.ts`.

    A group that would make too many of them becomes `past_limit`.
    """
    starts = [""]
    while True:
        before, _, rest = glob.partition("{")
        group, closed, after = rest.partition("}")
        if not closed:
            return [start + glob for start in starts]
        choices = group.split(",")
        if len(starts) * len(choices) > MAX_ALTERNATIVES:
            choices = [past_limit]
        starts, glob = [start + before + choice for start in starts for choice in choices], after


def split_glob(glob: str) -> tuple[str, str]:
    """The names that stand before the first one with a wildcard or braces, and the rest: `src/lib` and `**/*.js`."""
    names = glob.split("/")
    plain = next((at for at, name in enumerate(names) if is_wild(name) or "{" in name), len(names))
    return "/".join(names[:plain]), "/".join(names[plain:])


def names_taken(steps: list[str], names: list[str], fits: Callable[[str, str], bool] = matches) -> set[int]:
    """How many of a path's first `names` a glob's `steps` can take. Both are split at their slashes."""
    taken = {0}
    for step in steps:
        if step == "**":
            taken = set(range(min(taken, default=len(names) + 1), len(names) + 1))
        else:
            taken = {count + 1 for count in taken if count < len(names) and fits(step, names[count])}
    return taken
