"""Wildcards, matched against the disk as the command will find it."""

from __future__ import annotations

from harness import disk
from harness.effects.model import GAP
from harness.effects.values import Matched
from harness.patterns import is_wild, matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.effects.files import Files
    from harness.effects.model import Site

MAX_FOLDERS = 5000
ZSH_QUALIFIERS = frozenset("./@*DNom^-")


def expand_glob(files: Files, site: Site, pattern: str, text: str) -> list[str]:
    """The matching paths; with none, `text` as it stands. Past the limit, what is not known yet is a GAP."""
    if site.host or GAP in pattern or (GAP in site.cwd and not pattern.startswith("/")):
        return [Matched(text)]
    dots = False
    stem, bracket, qualifiers = pattern.rpartition("(")
    if (
        bracket
        and is_wild(stem[:-1] + "." if stem[-1:] in "!@+?" else stem)
        and ZSH_QUALIFIERS.issuperset(qualifiers[:-1])
    ):
        pattern, dots = stem, "D" in qualifiers
    found = [""]
    components = pattern.split("/")
    for index, component in enumerate(components):
        slash = "/" if index + 1 < len(components) else ""
        if len(found) > MAX_FOLDERS:
            return [Matched(text[: min(text.find(each) % len(text) for each in "*?[")] + GAP)]
        if component == "**" and slash:  # as in zsh; bash, by default, would match fewer
            found = [folder for start in found for folder in _folders(files, site.cwd, start, [MAX_FOLDERS])]
        elif is_wild(component) or "(" in component:
            found = [
                start + name + slash
                for start in found
                for name in files.entries(files.real(disk.join(site.cwd, start)))
                if (dots or name[0] != "." or component[0] == ".") and _fits(component, name)
            ]
        else:
            found = [
                start + component.replace("\\\\", GAP).replace("\\", "").replace(GAP, "\\") + slash for start in found
            ]
    if not is_wild(components[-1]):
        wanted = (disk.FILE, disk.FOLDER) if components[-1] else (disk.FOLDER,)
        found = [path for path in found if files.kind(files.real(disk.join(site.cwd, path))) in wanted]
    return [Matched(path) for path in found or [text]]


def _folders(files: Files, cwd: str, start: str, budget: list[int]) -> Iterator[str]:
    yield start
    budget[0] -= 1
    folder = files.real(disk.join(cwd, start))
    for name in files.entries(folder) if budget[0] >= 0 else ():
        path = disk.join(folder, name)
        if name[0] != "." and files.kind(path) == disk.FOLDER and disk.kind(path) != disk.LINK:
            yield from _folders(files, cwd, f"{start}{name}/", budget)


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
