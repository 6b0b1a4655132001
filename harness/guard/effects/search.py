"""Which lines a search lets through, and which secrets it comes upon in a folder."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import matches
from harness.guard.effects.model import UNKNOWN
from harness.workspace import once
from harness.workspace.secrets import is_credential_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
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


class Globs:
    """Ripgrep's globs, which are read like the lines of an ignore file: the last that fits a path decides.

    `excluded` are the patterns of an `--exclude`, which overrule them. Paths are given from the folder that is
    searched, and `start` is the way to that from where the globs count.
    """

    def __init__(self, written: Sequence[str], excluded: Sequence[str] = (), start: str = "") -> None:
        globs = [glob for text in written if text for glob in _without_braces(text)]
        globs += [f"!**/{_without_lead(pattern)}" for pattern in excluded if pattern.strip("/")]
        self.steps = {glob: _steps(glob) for glob in reversed(globs)}
        self.name_files = not all(glob.startswith("!") for glob in globs)  # then no other file is opened
        self.start = [name for name in start.split("/") if name not in ("", ".")]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Globs) and (self.start, [*self.steps]) == (other.start, [*other.steps])

    def __hash__(self) -> int:
        return hash((*self.start, *self.steps))

    def wants(self, path: str, is_folder: bool = False) -> bool | None:
        """Whether the last glob that fits this path wants it; None if none fits."""
        names = [*self.start, *path.split("/")]
        for glob, steps in self.steps.items():
            if (is_folder or not glob.endswith("/")) and _fits(steps, names):
                return not glob.startswith("!")
        return None

    def leave_out(self, folder: str) -> bool:
        """Whether no file in the folder is opened."""
        return self.wants(folder, is_folder=True) is False or self._empty(folder)

    def _empty(self, folder: str) -> bool:
        """Whether a glob such as `!dist/*` refuses all that is in the folder, and no later one may want a part."""
        inside = [*self.start, *folder.split("/"), "any"]
        for glob, steps in self.steps.items():
            if not glob.startswith("!"):
                break
            if steps and not steps[-1].strip("*") and not glob.endswith("/") and _fits(steps, inside):
                return True
        return False

    def choose(self, path: str) -> bool | None:
        """Whether a file is opened, given the folders on the way to it too; None if the globs leave that open."""
        names = path.split("/")
        if any(self.wants("/".join(names[:depth]), is_folder=True) is False for depth in range(1, len(names))):
            return False
        wanted = self.wants(path)
        return False if wanted is None and self.name_files else wanted


def _without_braces(glob: str) -> list[str]:
    from harness.base.path_globs import alternatives

    return alternatives(glob, UNKNOWN if glob.startswith("!") else "*")


def _without_lead(pattern: str) -> str:
    """A pattern without a first `*/`, which to grep and tar stands for any folders."""
    return pattern[2:] if pattern.startswith("*/") else pattern


def _steps(glob: str) -> list[str]:
    """A glob by folders. With no slash before its end, it fits at any depth. A final `**` is what is in a folder."""
    glob = glob[1:] if glob.startswith("!") else glob
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    steps = parts if "/" in glob.rstrip("/") else ["**", *parts]
    return [*steps, "*"] if parts[-1:] == ["**"] else steps


def _fits(steps: list[str], names: list[str]) -> bool:
    if not steps or steps[-1] == "**" or not matches(steps[-1], names[-1]):
        return False
    from harness.base.path_globs import names_taken

    return len(names) in names_taken(steps, names)


class Selection:
    """The files that a search opens. Ripgrep leaves out ignored files, unless a glob asks for them."""

    def __init__(self, globs: Globs, opens_ignored: bool, opens_hidden: bool = True) -> None:
        self.globs = globs
        self.opens_hidden = opens_hidden
        self.opens_ignored = opens_ignored or globs.name_files

    def reaches(self, path: str) -> bool:
        """Whether the search gets to a file, given by its path from where the search starts."""
        *folders, name = path.split("/")
        is_hidden = any(folder.startswith(".") for folder in folders) or (name[:1] == "." and not self.globs.name_files)
        return self.globs.choose(path) is not False and (self.opens_hidden or not is_hidden)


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
    from harness.workspace.secret_search import stores_below, suspects_in, unignored_suspects_below

    stores, repository = stores_below(workspace, folder), workspace.repository(folder)
    if not recursive:
        return [path for path in stores if disk.parent(path) == folder] + suspects_in(folder), True
    if selection.opens_ignored or not repository:
        suspects, is_complete = _suspects_below(workspace, folder, selection.globs)
        return [*stores, *suspects], is_complete
    if selection.opens_hidden:
        return [*stores, *unignored_suspects_below(repository, folder)], True
    return stores, True


@once
def _suspects_below(workspace: Workspace, folder: str, globs: Globs) -> tuple[list[str], bool]:
    from harness.workspace.secret_search import suspects_below

    return suspects_below(folder, globs.leave_out)


def _is_the_users(workspace: Workspace, folder: str) -> bool:
    return disk.within(folder, workspace.home) or disk.within(workspace.home, folder) or workspace.in_project(folder)


def has_match(path: str, test: LineTest) -> bool:
    """Whether a line of the file passes the test, or the file is too large to tell."""
    return disk.size(path) > SEARCHED_BYTES or any(map(test, disk.read_text(path, SEARCHED_BYTES).splitlines()))
