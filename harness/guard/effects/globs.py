"""Wildcards, matched against the disk as the command will find it."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild, matches
from harness.guard.effects.expansion import as_pattern
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.scope import OPTION
from harness.guard.effects.trees import off_the_clock
from harness.guard.effects.values import Matched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.expansion import Field
    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.effects.model import Site
    from harness.guard.effects.planned_disk import PlannedDisk

MAX_FOLDERS = 5000


def expand_field(shell: Interpreter, field: Field) -> list[str]:
    """The arguments that a word with wildcards stands for."""
    return off_the_clock(lambda: _expand_field(shell, field))


def _expand_field(shell: Interpreter, field: Field) -> list[str]:
    unquoted = "".join([piece for piece, quoted in field if not quoted])
    is_bash_group = any(opener in unquoted for opener in ("!(", "@(", "+("))
    has_qualifiers = unquoted.endswith(")") and "|" not in unquoted.rpartition("(")[2]
    may_differ = "(" in unquoted or "***" in unquoted or shell.scope.get(OPTION + "extendedglob")
    if not is_bash_group and (has_qualifiers or "<" in unquoted or (may_differ and shell.is_zsh())):
        from harness.guard.effects.zsh.globs import expand_zsh_glob

        return expand_zsh_glob(shell, field)
    text = "".join([piece for piece, _ in field])
    return expand_glob(shell.files, shell.site, as_pattern(field), text, bool(shell.scope.get(OPTION + "globdots")))


def expand_glob(files: PlannedDisk, site: Site, pattern: str, text: str, dots: bool = False) -> list[str]:
    """The matching paths; with none, `text` as it stands. Past the limit, what is not known yet is a UNKNOWN."""
    if is_out_of_sight(site, pattern):
        return [Matched(text)]
    found = [""]
    components = pattern.split("/")
    for index, component in enumerate(components):
        slash = "/" if index + 1 < len(components) else ""
        if len(found) > MAX_FOLDERS:
            return [Matched(text[: min(text.find(each) % len(text) for each in "*?[")] + UNKNOWN)]
        if component == "**" and slash:  # as in zsh; bash, by default, would match fewer
            found = [folder for start in found for folder in folders(files, site.cwd, start, [MAX_FOLDERS], dots)]
        elif is_wild(component) or "(" in component:
            found = [
                start + name + slash
                for start in found
                for name in files.entries(files.real(disk.join(site.cwd, start)))
                if (dots or name[0] != "." or component[0] == ".") and _fits(component, name)
            ]
        else:
            found = [
                start + component.replace("\\\\", UNKNOWN).replace("\\", "").replace(UNKNOWN, "\\") + slash
                for start in found
            ]
    if not is_wild(components[-1]):
        wanted = (disk.FILE, disk.FOLDER) if components[-1] else (disk.FOLDER,)
        found = [path for path in found if files.kind(files.real(disk.join(site.cwd, path))) in wanted]
    return [Matched(path) for path in found or [text]]


def is_out_of_sight(site: Site, pattern: str) -> bool:
    return bool(site.host) or UNKNOWN in pattern or (UNKNOWN in site.cwd and not pattern.startswith("/"))


def folders(files: PlannedDisk, cwd: str, start: str, budget: list[int], dots: bool) -> Iterator[str]:
    """`start` and the folders below it, each with a slash at its end."""
    yield start
    budget[0] -= 1
    folder = files.real(disk.join(cwd, start))
    for name in files.entries(folder) if budget[0] >= 0 else ():
        path = disk.join(folder, name)
        if (dots or name[0] != ".") and files.kind(path) == disk.FOLDER and disk.kind(path) != disk.LINK:
            yield from folders(files, cwd, f"{start}{name}/", budget, dots)


def _fits(pattern: str, name: str) -> bool:
    """As `matches`, with extended groups: `!(a|b)`, `@(a|b)` and zsh's `(a|b)`."""
    before, bracket, rest = pattern.partition("(")
    inside, closed, after = rest.partition(")")
    if not bracket or not closed:
        return matches(pattern, name)
    mark = before[-1:] if before[-1:] in ("!", "@", "?", "+") else ""
    before = before[: len(before) - len(mark)]
    fitting = any(_fits(before + choice + after, name) for choice in inside.split("|") + [""] * (mark == "?"))
    return _fits(f"{before}*{after}", name) and not fitting if mark == "!" else fitting
