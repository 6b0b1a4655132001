"""Which lines a search lets through, and which secrets it comes upon in a folder."""

from __future__ import annotations

from harness import disk
from harness.effects.model import GAP
from harness.patterns import matches
from harness.workspace import Workspace, once
from harness.workspace.secrets import CREDENTIALS, is_credential_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Pattern
    from typing import Callable

    LineTest = Callable[[str], bool]

SEARCHED_DEPTH, SEARCHED_FOLDERS = 2, 40  # far enough for a monorepo's apps/api/.env
SPECIAL = frozenset(".*[]^$\\+?(){}")
POSIX_CLASSES = {
    "space": r"\s",
    "blank": r" \t",
    "digit": r"\d",
    "xdigit": "0-9a-fA-F",
    "lower": "a-z",
    "upper": "A-Z",
    "alpha": "a-zA-Z",
    "alnum": "a-zA-Z0-9",
    "punct": r"!-/:-@\[-`{-~",
    "graph": "!-~",
    "print": " -~",
    "cntrl": r"\x00-\x1f\x7f",
}
# In a basic expression `*` is plain at the start, and so are `^` and `$` away from their own ends.
OUT_OF_PLACE = r"(?P<kept>(?:\[\^?\]?(?:\[:\w+:\]|[^][])*\]|\\.|[^*^$(|])\*?|[(|]\^?|^\^|\$(?=[)|]|$))|[*^$]"
EXTENTS = {"": "{}", "word": r"(?<!\w)(?:{})(?!\w)", "line": "^(?:{})$"}


def line_test(
    patterns: list[str], syntax: str, ignore_case: bool = False, invert: bool = False, extent: str = ""
) -> LineTest:
    """`syntax` is fixed, basic or extended, and `extent` says whether a match must be a whole word or line.

    A pattern that cannot be understood lets everything through.
    """

    def test(line: str) -> bool:
        found = False
        for pattern in patterns:
            expression = _extended(pattern) if syntax == "basic" else pattern
            if GAP in expression:
                return True
            if not extent and (syntax == "fixed" or SPECIAL.isdisjoint(expression)):  # most, with no need for `re`
                words = [expression] if syntax == "fixed" else expression.split("|")
                found = any(word.lower() in line.lower() if ignore_case else word in line for word in words)
            else:
                search = compiled(pattern, syntax, ignore_case, extent)
                if not search:
                    return True
                found = bool(search.search(line))
            if found:
                break
        return found != invert

    return test


def compiled(pattern: str, syntax: str, ignore_case: bool = False, extent: str = "") -> Pattern[str] | None:
    """A POSIX expression as Python's; None if it is not understood."""
    import re
    import warnings

    expression = re.escape(pattern) if syntax == "fixed" else pattern
    if syntax == "basic":
        expression = re.sub(OUT_OF_PLACE, lambda part: part["kept"] or "\\" + part[0], _extended(pattern))
    for name, members in POSIX_CLASSES.items():
        expression = expression.replace(f"[:{name}:]", members)
    expression = expression.replace(r"\<", r"\b").replace(r"\>", r"\b")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return re.compile(EXTENTS[extent].format(expression), re.MULTILINE | re.IGNORECASE * ignore_case)
    except re.error:
        return None


def _extended(basic: str) -> str:
    """In a basic expression these characters are special with a backslash, and plain without."""
    for special in "|+?(){}":
        basic = special.join([piece.replace(special, "\\" + special) for piece in basic.split("\\" + special)])
    return basic


class Selection:
    """The files that a search opens, by its globs. Ripgrep leaves out ignored files, unless a glob asks for them."""

    def __init__(self, wanted: list[str], unwanted: list[str], opens_ignored: bool) -> None:
        self.wanted = [each for glob in wanted if glob[:1] != "!" for each in _name_patterns(glob)]
        unwanted = unwanted + [glob[1:] for glob in wanted if glob[:1] == "!"]
        self.unwanted = [each for glob in unwanted for each in _name_patterns(glob.replace("/**", ""))]
        self.opens_ignored = opens_ignored or any(each.strip("*") for each in self.wanted)

    def excludes(self, name: str) -> bool:
        return any(matches(pattern, name) for pattern in self.unwanted)

    def opens(self, name: str) -> bool:
        return not self.excludes(name) and (not self.wanted or any(matches(each, name) for each in self.wanted))


def _name_patterns(glob: str) -> list[str]:
    before, brace, rest = disk.name(glob).partition("{")
    choices, _, after = rest.partition("}")
    return [before + choice + after for choice in choices.split(",")] if brace else [before]


def secrets_reached(workspace: Workspace, folder: str, selection: Selection, test: LineTest) -> list[tuple[str, str]]:
    """The origin and path of each likely secret that a search through `folder` would show."""
    if is_credential_store(folder):
        return [("tree", folder)]
    if not selection.opens_ignored:
        return []
    opened = [path for path in _likely(workspace, folder, *selection.unwanted) if selection.opens(disk.name(path))]
    return [("file", path) for path in opened if has_match(path, test)]


@once
def _likely(workspace: Workspace, folder: str, *unwanted: str) -> list[str]:
    def is_entered(name: str) -> bool:
        return name[0] != "." and name != "node_modules" and not any(matches(each, name) for each in unwanted)

    paths = [workspace.home + name for name in CREDENTIALS if disk.below(workspace.home + name, folder)]
    level = [folder]
    for _ in range(SEARCHED_DEPTH + 1):
        paths += [f"{each}/{name}" for each in level for name in disk.entries(each) if name.startswith(".env")]
        level = [path for each in level for path in disk.subfolders(each) if is_entered(disk.name(path))]
        del level[SEARCHED_FOLDERS:]
    return paths


def has_match(path: str, test: LineTest) -> bool:
    return any(map(test, disk.read_text(path).splitlines()))
