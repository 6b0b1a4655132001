"""Which files' copies are kept as secret ones, which expire and are never shown."""

from __future__ import annotations

from harness.base import disk
from harness.workspace import Workspace, once
from harness.workspace.known_values import known_values_for
from harness.workspace.secrets import is_secret, is_secret_version

FILE_BYTES, CALL_BYTES = 1 << 18, 1 << 23  # the most that is searched for private values


def must_expire(workspace: Workspace, path: str) -> bool:
    """Whether it is a secret file, or an ordinary one into which a private value has been written."""
    return is_secret(workspace, path) or _holds_private_value(workspace, path)


def blob_must_expire(workspace: Workspace, path: str, content: bytes) -> bool:
    """The same for a content that git holds, which the disk may not. `path` is empty if its name tells nothing."""
    if path and is_secret_version(workspace, path, content):
        return True
    return _has_private_value(workspace, disk.decode(content[:FILE_BYTES]))


def _holds_private_value(workspace: Workspace, path: str) -> bool:
    known, searched = known_values_for(workspace), _searched(workspace)
    if not known.has_private or searched[0] > CALL_BYTES or disk.kind(path) != disk.FILE:
        return False
    text = disk.read_text(path, FILE_BYTES)
    searched[0] += len(text)
    return _has_private_value(workspace, text)


def _has_private_value(workspace: Workspace, text: str) -> bool:
    spans = known_values_for(workspace).private_spans(text)
    # A plain word or a small number is in too many files by chance, and they would all lose their undo early.
    return any(end - start >= 6 and not text[start:end].isalpha() for start, end in spans)


@once
def _searched(workspace: Workspace) -> list[int]:
    """A counter for this call."""
    return [0]
