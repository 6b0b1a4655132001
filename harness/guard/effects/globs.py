"""Wildcards, matched against the disk as the command will find it."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import before_wildcards, is_wild, matches
from harness.guard.effects.expansion import as_pattern, unquoted_text
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.trees import off_the_clock
from harness.guard.effects.values import Matched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.guard.effects.expansion import Field
    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.effects.model import Site
    from harness.guard.effects.planned_disk import PlannedDisk

    NameTest = Callable[[str], bool]

MAX_FOLDERS = 5000


def expand_field(shell: Interpreter, field: Field) -> list[str]:
    """The arguments that a word with wildcards stands for."""
    return off_the_clock(lambda: _expand_field(shell, field))


def _expand_field(shell: Interpreter, field: Field) -> list[str]:
    if _is_zsh_pattern(shell, unquoted_text(field)):
        from harness.guard.effects.zsh.globs import expand_zsh_glob

        return expand_zsh_glob(shell, field)
    text = "".join([piece for piece, _ in field])
    return expand_glob(shell.files, shell.site, as_pattern(field), text, shell.scope.has_option("globdots"))


def _is_zsh_pattern(shell: Interpreter, unquoted: str) -> bool:
    """Whether to match by zsh's rules: only zsh can read the pattern, or this is zsh and it may differ."""
    if any(opener in unquoted for opener in ("!(", "@(", "+(")):
        return False
    has_qualifiers = unquoted.endswith(")") and "|" not in unquoted.rpartition("(")[2]
    if has_qualifiers or "<" in unquoted:
        return True
    return ("(" in unquoted or "***" in unquoted or shell.scope.has_option("extendedglob")) and shell.is_zsh()


def expand_glob(files: PlannedDisk, site: Site, pattern: str, text: str, dots: bool = False) -> list[str]:
    """The matching paths; with none, `text` as it stands. Past the limit, what is not known yet is UNKNOWN."""
    if is_out_of_sight(site, pattern):
        return [Matched(text)]
    found = walk_glob(files, site.cwd, pattern.split("/"), lambda component: _name_test(component, dots), dots)
    return [Matched(path) for path in found or [text]]


def _name_test(component: str, dots: bool) -> NameTest | None:
    if not is_wild(component) and "(" not in component:
        return None
    shows_hidden = dots or component[0] == "."
    return lambda name: (shows_hidden or name[0] != ".") and _fits(component, name)


def walk_glob(
    files: PlannedDisk, cwd: str, components: list[str], test_of: Callable[[str], NameTest | None], dots: bool
) -> list[str]:
    """The paths that fit a pattern's components; past the limit, one that ends in UNKNOWN.

    `test_of` reads a component by one shell's rules. It gives None for one that stands for just the name it spells.
    """
    found, test = [""], None
    for index, component in enumerate(components):
        if len(found) > MAX_FOLDERS:
            return [before_wildcards(unescaped("/".join(components))) + UNKNOWN]
        slash, test = "/" if index + 1 < len(components) else "", test_of(component)
        if component == "**" and slash:  # as in zsh; bash, by default, would match fewer
            found = [path for start in found for path in _folders(files, cwd, start, dots)]
        elif test:
            found = [start + name + slash for start in found for name in filter(test, _names(files, cwd, start))]
        else:
            found = [start + unescaped(component) + slash for start in found]
    return found if test else _existing(files, cwd, found)


def _names(files: PlannedDisk, cwd: str, folder: str) -> list[str]:
    return files.entries(files.real(disk.join(cwd, folder)))


def _existing(files: PlannedDisk, cwd: str, paths: list[str]) -> list[str]:
    kinds = {path: kind_of(files, cwd, path) for path in paths}
    return [path for path in paths if (kinds[path] == disk.FOLDER if path.endswith("/") else kinds[path])]


def kind_of(files: PlannedDisk, cwd: str, path: str) -> int:
    """What a match is. A link is followed only if a slash ends the path."""
    real = files.real(disk.join(cwd, path), follow=path.endswith("/"))
    return disk.LINK if disk.kind(files.on_disk(real)) == disk.LINK else files.kind(real)


def unescaped(pattern: str) -> str:
    """The text that a pattern without wildcards stands for."""
    return "\\".join([piece.replace("\\", "") for piece in pattern.split("\\\\")])


def is_out_of_sight(site: Site, pattern: str) -> bool:
    return bool(site.host) or UNKNOWN in pattern or (UNKNOWN in site.cwd and not pattern.startswith("/"))


def _folders(files: PlannedDisk, cwd: str, start: str, dots: bool) -> list[str]:
    """`start` and the folders below it, each with a slash at its end. Past the limit, none is looked into."""
    found = []

    def add(prefix: str) -> None:
        found.append(prefix)
        folder = files.real(disk.join(cwd, prefix))
        for name in files.entries(folder) if len(found) <= MAX_FOLDERS else ():
            path = disk.join(folder, name)
            if (dots or name[0] != ".") and files.kind(path) == disk.FOLDER and disk.kind(path) != disk.LINK:
                add(f"{prefix}{name}/")

    add(start)
    return found


def _fits(pattern: str, name: str) -> bool:
    """As `matches`, with extended groups: `!(a|b)`, `@(a|b)` and zsh's `(a|b)`."""
    before, bracket, rest = pattern.partition("(")
    inside, closed, after = rest.partition(")")
    if not bracket or not closed:
        return matches(pattern, name)
    mark = before[-1:] if before[-1:] in ("!", "@", "?", "+") else ""
    before = before[: len(before) - len(mark)]
    choices = [*inside.split("|"), ""] if mark == "?" else inside.split("|")
    fitting = any(_fits(before + choice + after, name) for choice in choices)
    return _fits(f"{before}*{after}", name) and not fitting if mark == "!" else fitting
