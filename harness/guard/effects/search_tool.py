"""Which secrets a client's search tool shows from a folder.

The tool runs ripgrep on hidden files too, and counts globs from the folder that is searched.
"""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild
from harness.guard.effects.search import SPECIAL, Globs, Selection, compiled, has_match, line_test, secrets_reached
from harness.workspace.secrets import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.toolcall import Search
    from harness.guard.effects.model import Origin
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository

# Ripgrep's file types that take in a secret, with the endings of those. Its other types are source code.
SECRET_TYPES = {"json": (".json",), "yaml": (".yml", ".yaml"), "toml": (".toml",), "config": (".cfg", ".conf", ".ini")}


def secrets_shown(search: Search, folder: str, workspace: Workspace) -> list[tuple[Origin, str]]:
    """The origin and path of each likely secret of which the search would show a part."""
    if search.shows_only_matches and SPECIAL.isdisjoint(search.pattern):  # it shows no more than the pattern
        return []
    globs = Globs(search.globs)
    likely = secrets_reached(workspace, folder, Selection(Globs([]), opens_ignored=True), lambda _: True)
    if likely == [("tree", folder)]:
        return likely
    paths = dict.fromkeys([*[path for _, path in likely], *_named(globs, folder)])
    return [("file", path) for path in paths if _shows_secret(search, globs, folder, path, workspace)]


def _shows_secret(search: Search, globs: Globs, folder: str, path: str, workspace: Workspace) -> bool:
    return (
        _is_selected(search, globs, disk.relative(path, folder))
        and is_secret(workspace, path)
        and _has_match(search, path)
        and not _is_ignored(globs, folder, path, workspace)
    )


def _named(globs: Globs, folder: str) -> list[str]:
    """What is in the folder, and in those that the globs spell out. There a secret of any name is found."""
    spelled = ["/".join([part for part in steps[:-1] if not is_wild(part)]) for steps in globs.steps.values()]
    places = sorted({disk.normal(disk.join(folder, place)) for place in ["", *spelled]})
    return [disk.join(place, name) for place in places if disk.within(place, folder) for name in disk.entries(place)]


def _is_selected(search: Search, globs: Globs, path: str) -> bool:
    chosen = globs.choose(path)
    if chosen is not None:  # a glob overrules the type
        return chosen
    return search.file_type in ("", "all") or path.endswith(SECRET_TYPES.get(search.file_type, ()))


def _is_ignored(globs: Globs, folder: str, path: str, workspace: Workspace) -> bool:
    """Whether an ignore file keeps ripgrep from the file or a folder above it. A glob that fits one overrules that."""
    repository = workspace.repository(path)
    if not repository:
        return False
    names = disk.relative(path, folder).split("/")
    if folder != repository.root and len(names) == 1 and names[0].startswith("."):
        return not globs.wants(names[0]) and _is_in_own_ignore_file(folder, names[0])
    return _is_ignored_by_git(repository, globs, folder, names)


def _is_ignored_by_git(repository: Repository, globs: Globs, folder: str, names: list[str]) -> bool:
    """Whether git ignores a step of the way from `folder` along `names`, and no glob lets the first such step in."""
    steps = {disk.join(folder, "/".join(names[:depth])): names[:depth] for depth in range(len(names) + 1)}
    places = [place for place in steps if disk.below(place, repository.root)]
    ignored = set(places).difference(repository.unignored(places))
    # Git calls all that is in an ignored folder ignored, so below one that is let in, its answer tells nothing.
    first = next((place for place in places if place in ignored), None)
    if first is None or first == folder:
        return False
    return not globs.wants("/".join(steps[first]), is_folder=steps[first] != names)


def _is_in_own_ignore_file(folder: str, name: str) -> bool:
    """Whether the searched folder's ignore file names one of its dot files. Those further up miss these."""
    return bool(Globs(disk.read_text(folder + "/.gitignore").split()).wants(name))


def _has_match(search: Search, path: str) -> bool:
    if not search.spans_lines:
        return has_match(path, line_test([search.pattern], "extended", search.ignores_case))
    expression = compiled("(?s:" + search.pattern + ")", "extended", search.ignores_case)
    return not expression or bool(expression.search(disk.read_text(path)))
