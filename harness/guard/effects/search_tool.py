"""Which secrets a client's search tool shows from a folder.

Claude Code runs ripgrep on hidden files too, and counts globs from the folder that is searched.
"""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild, matches
from harness.guard.effects.search import SPECIAL, Selection, compiled, has_match, line_test, secrets_reached
from harness.workspace.secrets import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.toolcall import Search
    from harness.workspace import Workspace

# Ripgrep's file types that take in a secret, with the endings of those. Its other types are source code.
SECRET_TYPES = {"json": (".json",), "yaml": (".yml", ".yaml"), "toml": (".toml",), "config": (".cfg", ".conf", ".ini")}
MAX_GLOBS = 256


def secrets_shown(search: Search, folder: str, workspace: Workspace) -> list[tuple[str, str]]:
    """The origin and path of each likely secret of which the search would show a part."""
    if search.shows_only_matches and SPECIAL.isdisjoint(search.pattern):  # it shows no more than the pattern
        return []
    globs = [glob for written in search.globs for glob in _without_braces(written)]
    likely = secrets_reached(workspace, folder, Selection([], [], opens_ignored=True), lambda _: True)
    if likely == [("tree", folder)]:
        return likely
    paths = dict.fromkeys([*[path for _, path in likely], *_named(globs, folder)])
    return [
        ("file", path)
        for path in paths
        if _is_selected(search, globs, disk.relative(path, folder))
        and is_secret(workspace, path)
        and _has_match(search, path)
        and not _is_ignored(globs, folder, path, workspace)
    ]


def _without_braces(glob: str) -> list[str]:
    """The globs that `{a,b}` stands for. Past a limit, a group stands for anything."""
    globs = [""]
    while "{" in glob:
        before, _, rest = glob.partition("{")
        group, _, glob = rest.partition("}")
        choices = group.split(",") if len(globs) * (group.count(",") + 1) <= MAX_GLOBS else ["*"]
        globs = [start + before + choice for start in globs for choice in choices]
    return [start + glob for start in globs]


def _named(globs: list[str], folder: str) -> list[str]:
    """What is in the folder, and in those that the globs spell out. There a secret of any name is found."""
    spelled = ["/".join([part for part in _parts(glob)[:-1] if not is_wild(part)]) for glob in globs]
    places = sorted({disk.normal(disk.join(folder, place)) for place in ["", *spelled]})
    return [disk.join(place, name) for place in places if disk.within(place, folder) for name in disk.entries(place)]


def _parts(glob: str) -> list[str]:
    """A glob by folders, from the searched one. With no slash before its end, it fits at any depth."""
    glob = glob[1:] if glob.startswith("!") else glob
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    return parts if "/" in glob.rstrip("/") else ["**", *parts]


def _fits(parts: list[str], names: list[str]) -> bool:
    if not parts or not names:
        return not parts and not names
    if parts[0] == "**":
        return len(parts) == 1 or any(_fits(parts[1:], names[start:]) for start in range(len(names)))
    return matches(parts[0], names[0]) and _fits(parts[1:], names[1:])


def _wanted(globs: list[str], names: list[str], is_folder: bool) -> bool | None:
    """Whether the last glob that fits this path wants it; None if none fits."""
    for glob in reversed(globs):
        if (is_folder or not glob.endswith("/")) and _fits(_parts(glob), names):
            return not glob.startswith("!")
    return None


def _is_selected(search: Search, globs: list[str], path: str) -> bool:
    names = path.split("/")
    if any(_wanted(globs, names[:depth], True) is False for depth in range(1, len(names))):
        return False
    wanted = _wanted(globs, names, False)
    if wanted is not None:  # a glob overrules the type
        return wanted
    is_of_type = search.file_type in ("", "all") or path.endswith(SECRET_TYPES.get(search.file_type, ()))
    return is_of_type and all(glob.startswith("!") for glob in globs)


def _is_ignored(globs: list[str], folder: str, path: str, workspace: Workspace) -> bool:
    """Whether an ignore file keeps ripgrep from the file or a folder above it. A glob that fits one overrules that."""
    repository = workspace.repository(path)
    if not repository:
        return False
    names = disk.relative(path, folder).split("/")
    if folder != repository.root and len(names) == 1 and names[0].startswith("."):
        return not _wanted(globs, names, False) and _is_in_own_ignore_file(folder, names[0])
    steps = {disk.join(folder, "/".join(names[:depth])): names[:depth] for depth in range(len(names) + 1)}
    places = [place for place in steps if disk.below(place, repository.root)]
    let_in = [place for place in places if place == folder or _wanted(globs, steps[place], place != path)]
    ignored = set(places).difference(repository.unignored(places))
    # Git calls all that is in an ignored folder ignored, so below one that is let in, its answer tells nothing.
    return bool(ignored) and next(place for place in places if place in ignored) not in let_in


def _is_in_own_ignore_file(folder: str, name: str) -> bool:
    """The ignore files above a searched folder miss the dot files that lie right in it: only its own one counts."""
    return bool(_wanted(disk.read_text(folder + "/.gitignore").split(), [name], False))


def _has_match(search: Search, path: str) -> bool:
    if not search.spans_lines:
        return has_match(path, line_test([search.pattern], "extended", search.ignores_case))
    expression = compiled("(?s:" + search.pattern + ")", "extended", search.ignores_case)
    return not expression or bool(expression.search(disk.read_text(path)))
