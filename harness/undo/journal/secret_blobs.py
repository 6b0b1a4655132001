"""Which of the objects that are about to be kept are the contents of secret files."""

from __future__ import annotations

from harness.base import disk
from harness.undo.expiring import CALL_BYTES, blob_must_expire
from harness.workspace import secrets
from harness.workspace.known_values import known_values_for
from harness.workspace.objects import read_objects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.undo.journal.tree import Tree


def find(tree: Tree, names: dict[str, str], sizes: dict[str, int]) -> set[str]:
    """Of the blobs that have these `sizes`, the secret ones. Their own content decides: the disk may have another."""
    workspace = tree.workspace
    has_patterns = bool(workspace.config(tree.root).strings("guard.secret_paths"))
    # All empty files share one blob, which holds no secret.
    paths = {blob: tree.path(names[blob]) for blob, size in sizes.items() if size and names[blob]}
    suspects = {blob: path for blob, path in paths.items() if _is_suspect(tree, path, has_patterns)}
    others = sorted(sizes, key=sizes.__getitem__) if known_values_for(workspace).has_private else []
    contents = read_objects(tree.git, _within_budget([*suspects, *others], sizes))
    checked = {*suspects, *contents}
    return {blob for blob in checked if blob_must_expire(workspace, suspects.get(blob, ""), contents.get(blob, b""))}


def _is_suspect(tree: Tree, path: str, has_patterns: bool) -> bool:
    if secrets.may_be_secret(disk.name(path).lower()) or secrets.is_credential_store(path):
        return True
    return has_patterns and secrets.is_configured_secret(tree.workspace, path)


def _within_budget(blobs: list[str], sizes: dict[str, int]) -> list[str]:
    chosen, room = [], CALL_BYTES
    for blob in dict.fromkeys(blobs):
        if sizes[blob] <= room:
            chosen.append(blob)
            room -= sizes[blob]
    return chosen
