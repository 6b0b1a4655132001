"""Which lines a search lets through, and which secrets it comes upon in a folder."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import matches
from harness.guard.effects.model import UNKNOWN
from harness.workspace.secrets import is_credential_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Pattern
    from typing import Callable

    from harness.guard.effects.model import Origin
    from harness.workspace import Workspace

    LineTest = Callable[[str], bool]

SEARCHED_BYTES = 1 << 22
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
    """A test of whether a search lets a line through. A pattern that cannot be understood lets everything through.

    `syntax` is fixed, basic or extended, and `extent` says whether a match must be a whole word or line.
    """

    def test(line: str) -> bool:
        found = False
        for pattern in patterns:
            expression = _extended(pattern) if syntax == "basic" else pattern
            if UNKNOWN in expression:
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
    flags = re.MULTILINE | re.IGNORECASE if ignore_case else re.MULTILINE
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return re.compile(EXTENTS[extent].format(expression), flags)
    except re.error:
        return None


def _extended(basic: str) -> str:
    """A basic expression as an extended one. In a basic one these characters are special only with a backslash."""
    for special in "|+?(){}":
        basic = special.join([piece.replace(special, "\\" + special) for piece in basic.split("\\" + special)])
    return basic


class Selection:
    """The files that a search opens, by its globs. Ripgrep leaves out ignored files, unless a glob asks for them."""

    def __init__(self, wanted: list[str], unwanted: list[str], opens_ignored: bool, opens_hidden: bool = True) -> None:
        self.opens_hidden = opens_hidden
        self.wanted = _name_patterns([glob for glob in wanted if glob[:1] != "!"], past_limit="*")
        negated = [glob[1:].replace("/**", "") for glob in wanted if glob[:1] == "!"]
        # To grep's --exclude, unlike ripgrep's globs, a brace is only a character.
        self.unwanted = [*[disk.name(glob.replace("/**", "")) for glob in unwanted], *_name_patterns(negated, UNKNOWN)]
        self.opens_ignored = opens_ignored or any(pattern.strip("*") for pattern in self.wanted)

    def excludes(self, name: str) -> bool:
        return any(matches(pattern, name) for pattern in self.unwanted)

    def opens(self, name: str) -> bool:
        return not self.excludes(name) and (not self.wanted or any(matches(glob, name) for glob in self.wanted))

    def reaches(self, name: str) -> bool:
        """Whether the search gets to a file, given by its path from where the search starts."""
        *folders, base = name.split("/")
        is_hidden = any(folder.startswith(".") for folder in folders) or (base.startswith(".") and not self.wanted)
        return self.opens(base) and not any(map(self.excludes, folders)) and (self.opens_hidden or not is_hidden)


def _name_patterns(globs: list[str], past_limit: str) -> list[str]:
    """The patterns for a file's own name that these globs stand for."""
    if not globs:
        return []
    from harness.base.path_globs import alternatives

    return [pattern for glob in globs for pattern in alternatives(disk.name(glob), past_limit)]


def secrets_reached(
    workspace: Workspace, folder: str, selection: Selection, test: LineTest, recursive: bool = True
) -> list[tuple[Origin, str]]:
    """The origin and subject of each likely secret that a search through `folder` would show."""
    if is_credential_store(folder):
        return [("tree", folder)]
    paths, is_complete = _likely_secrets(workspace, folder, selection, recursive)
    opened = [path for path in dict.fromkeys(paths) if selection.reaches(disk.relative(path, folder))]
    reached: list[tuple[Origin, str]] = [("file", path) for path in opened if has_match(path, test)]
    if not is_complete and selection.reaches(".env") and _is_the_users(workspace, folder):
        reached.append(("credential", f"any secret in {workspace.show(folder)}, which has too many folders to check,"))
    return reached


def _likely_secrets(workspace: Workspace, folder: str, selection: Selection, recursive: bool) -> tuple[list[str], bool]:
    """The files in a folder that look like secrets, and whether all of it was looked through."""
    from harness.workspace.secret_search import stores_below, suspects_below, suspects_in, unignored_suspects_below

    stores, repository = stores_below(workspace, folder), workspace.repository(folder)
    if not recursive:
        return [path for path in stores if disk.parent(path) == folder] + suspects_in(folder), True
    if selection.opens_ignored or not repository:
        suspects, is_complete = suspects_below(workspace, folder, *selection.unwanted)
        return [*stores, *suspects], is_complete
    if selection.opens_hidden:
        return [*stores, *unignored_suspects_below(repository, folder)], True
    return stores, True


def _is_the_users(workspace: Workspace, folder: str) -> bool:
    return disk.within(folder, workspace.home) or disk.within(workspace.home, folder) or workspace.in_project(folder)


def has_match(path: str, test: LineTest) -> bool:
    """Whether a line of the file passes the test, or the file is too large to tell."""
    return disk.size(path) > SEARCHED_BYTES or any(map(test, disk.read_text(path, SEARCHED_BYTES).splitlines()))
