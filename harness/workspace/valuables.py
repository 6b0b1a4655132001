"""What nothing brings back, in an ignored folder that otherwise holds output: databases, secrets, uploads and notes."""

from __future__ import annotations

from harness.base import disk
from harness.workspace import DATABASE_FILES
from harness.workspace.regenerable import is_always_regenerable, is_mixed, is_output, is_upload
from harness.workspace.secrets import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.workspace import Workspace

DATABASE_PARTS = tuple([ending + part for ending in DATABASE_FILES for part in ("", "-wal", "-journal")])
NOTES = (".md", ".markdown", ".org", ".rst", ".adoc", ".docx", ".odt", ".pages", ".ipynb", "notes.txt", "todo.txt")
# The bulk of a built site or a report. None is a secret, and telling that the long way is slow.
ASSETS = tuple(".html .js .css .map .png .jpg .jpeg .gif .svg .webp .avif .woff .woff2 .log page-data.json".split())


def valuables(workspace: Workspace, folder: str, start: str) -> Iterator[str]:
    """The valuable files at or below `start`, which is the mixed `folder` or inside it."""
    above = disk.parent(start)
    while disk.below(above, folder):
        if _holds_only_output(workspace, above, folder):
            return
        above = disk.parent(above)
    pending = [start]
    while pending:
        path = pending.pop()
        if disk.kind(path) != disk.FOLDER:
            if _is_valuable(workspace, path, folder):
                yield path
        elif not _holds_only_output(workspace, path, folder):
            pending += [f"{path}/{name}" for name in sorted(disk.entries(path), reverse=True)]


def _holds_only_output(workspace: Workspace, path: str, folder: str) -> bool:
    if is_always_regenerable(workspace, path):
        return True
    return not is_upload(path, folder) and is_output(path, ignored=True) and not is_mixed(path)


def _is_valuable(workspace: Workspace, path: str, folder: str) -> bool:
    name = disk.name(path).lower()
    if is_upload(path, folder) or name.endswith(NOTES):
        is_kept = True
    elif name.endswith(DATABASE_PARTS):
        is_kept = name != "thumbs.db" and "test" not in name.replace("-", ".").replace("_", ".").split(".")
    else:
        is_kept = not name.endswith(ASSETS) and is_secret(workspace, path)
    return is_kept and disk.size(path) > 0 and not is_always_regenerable(workspace, path)
