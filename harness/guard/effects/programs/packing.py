"""The secrets that go along when a whole folder is packed or sent."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.search import Globs, Selection, secrets_reached
from harness.guard.effects.values import joined, loaded, sources_of, stream
from harness.workspace.secret_search import profile_stores_below, stores_below
from harness.workspace.secrets import may_be_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.options import Options

EVERYTHING = "*"


def packed(call: Invocation, name: str, excluded: Sequence[str] = ()) -> str:
    """The content of a file, or of a folder with the secret files below it that no pattern leaves out."""
    if call.kind(name) != disk.FOLDER:
        return call.read(name)
    selection = Selection(Globs([], excluded, start=name), opens_ignored=True)
    content = with_stores(call, name, selection)
    if len(sources_of(content)) > 1:  # one secret is enough for a verdict
        return content
    return joined([content, _secrets_below(call, call.path(name), selection)])


def with_stores(call: Invocation, name: str, selection: Selection | None = None) -> str:
    """The content of a folder, with the first well-known credential store below it."""
    workspace, folder = call.shell.workspace, call.files.on_disk(call.path(name))
    stores = stores_below(workspace, folder) or profile_stores_below(workspace, folder)
    taken = [path for path in stores if not selection or selection.reaches(disk.relative(path, folder))]
    return stream([*sources_of(call.read(name)), *[call.source("file", path) for path in taken[:1]]])


def _secrets_below(call: Invocation, folder: str, selection: Selection) -> str:
    """The files that are named like secrets, as earlier commands of the call leave them."""
    origin = call.files.on_disk(folder)
    paths = [path for path in call.files.planned if disk.below(path, folder) and may_be_secret(disk.name(path).lower())]
    paths = [path for path in paths if selection.reaches(disk.relative(path, folder))]
    unchecked = []
    for kind, subject in secrets_reached(call.shell.workspace, origin, selection, bool) if origin else ():
        if kind == "file":
            paths.append(disk.join(folder, disk.relative(subject, origin)))
        elif kind == "credential":
            unchecked.append(call.source(kind, subject))
    return joined([stream(unchecked), *[call.read(path) for path in paths if call.kind(path) == disk.FILE]])


def exclusions(call: Invocation, options: Options, files: str = "", filters: str = "") -> list[str]:
    """The patterns of `--exclude`, of the `files` that list some, and of `filters` as rsync and rclone write them."""
    patterns, lists = options.values("--exclude"), options.values(f"--exclude-from {files}")
    for rule in options.values(filters):
        kind, _, subject = rule.partition(" ")
        if kind in ("-", "exclude"):
            patterns.append(subject)
        elif kind.startswith((":", ".", "merge", "dir-merge")):
            lists.append(subject)
    if options.has("--exclude-vcs-ignores"):
        lists.append(".gitignore")
    if options.has("--files-from --no-recursion"):
        patterns.append(EVERYTHING)
    lines = [line.strip() for name in lists for line in loaded(call.read(name)).splitlines()]
    return patterns + [line[2:] if line.startswith("- ") else line for line in lines if line]
