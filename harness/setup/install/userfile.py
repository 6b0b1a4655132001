"""A text file that we share with the user: backed up before each change, and given back as it was."""

from __future__ import annotations

from pathlib import Path
from typing import Callable

from harness.base.atomic import read_as_saved, read_if_present
from harness.setup.install import steps
from harness.setup.install.manifest import Manifest, digest
from harness.setup.install.steps import Step


def change(path: Path, text: str, strip: Callable[[str], str], manifest: Manifest) -> list[Step]:
    """Write `text`, and note in the manifest how to get back. `strip` takes our part out of a text."""
    before, backup = read_as_saved(path), steps.backup_name(path)
    if text == before:
        return []
    if strip(before) == before:  # nothing of ours is in it yet
        original = {"backup": backup.name if path.exists() else "", "digest": digest(_encode(strip(text)))}
        manifest.originals[path.name] = original
    return _replace(path, _encode(text), backup)


def restore(path: Path, strip: Callable[[str], str], manifest: Manifest) -> list[Step]:
    before = read_as_saved(path)
    stripped = strip(before)
    if stripped == before:
        return []
    after: bytes | None = _encode(stripped)
    original = manifest.originals.get(path.name, {})
    if original.get("digest") != digest(_encode(stripped)):
        return _replace(path, after, steps.backup_name(path))
    if not original["backup"]:
        return [steps.edit(path, _encode(before), None)]  # all of it is ours: there is nothing to back up
    # Stripping cannot know of a missing final newline or the inside of an empty `{ }`. The backup does.
    saved = read_if_present(path.with_name(original["backup"]))
    return _replace(path, after if saved is None else saved, steps.backup_name(path))


def _replace(path: Path, data: bytes | None, backup: Path) -> list[Step]:
    before = read_if_present(path)
    return [*([] if before is None else [steps.back_up(path, backup)]), steps.edit(path, before, data)]


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
