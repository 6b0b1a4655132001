"""R18 for Codex's folder. It is known by the kit's mark in it, so wherever CODEX_HOME puts it."""

from __future__ import annotations

from harness import CODEX_MARK
from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Delete

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.model import Write


def has_kit(folder: str) -> bool:
    return bool(disk.kind(f"{folder}/harness/{CODEX_MARK}"))


def is_kit(effect: Write | Delete, path: str) -> bool:
    at = path.find("/harness")
    while at >= 0:
        folder, name = path[:at], path[at + 1 :].partition("/")[0]
        if (name == "harness" and has_kit(folder)) or (folder.endswith("/skills") and has_kit(disk.parent(folder))):
            return True
        at = path.find("/harness", at + 1)
    return (isinstance(effect, Delete) or effect.how == "mode") and has_kit(path)


def is_settings(path: str) -> bool:
    return path.endswith(("/hooks.json", "/config.toml", ".config.toml")) and has_kit(disk.parent(path))


def changes_trust(effect: Write | Delete, path: str) -> bool:
    """Whether it changes which hooks run, or that cannot be told. Any other change is the user's to approve."""
    from harness.config import codex
    from harness.formats.toml import TomlError
    from harness.guard.effects.values import loaded

    text = "" if isinstance(effect, Delete) else loaded(effect.content)
    try:
        after = codex.parse(text)
    except TomlError:
        return True
    try:
        return UNKNOWN in text or codex.about_hooks(after) != codex.about_hooks(codex.parse(disk.read_text(path)))
    except TomlError:  # it repairs a file that Codex cannot read
        return not codex.hooks_are_on(after)
