"""R18 for Codex's folder. It is known by the kit's mark in it, so wherever CODEX_HOME puts it."""

from __future__ import annotations

from harness import CODEX_MARK, disk
from harness.effects.model import GAP, Delete

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.effects.model import Write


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
    return path.endswith(("/hooks.json", "/config.toml")) and has_kit(disk.parent(path))


def changes_trust(effect: Write | Delete, path: str) -> bool:
    """Also if that cannot be told. Any other change to config.toml is the user's to approve."""
    from harness.effects.values import loaded

    after = "" if isinstance(effect, Delete) else loaded(effect.content)
    return GAP in after or _about_hooks(after) != _about_hooks(disk.read_text(path))


def _about_hooks(config: str) -> list[str]:
    kept, table = [], ""
    for line in map(str.strip, config.split("\n")):
        table = line if line.startswith("[") else table
        if line and not line.startswith("#") and "hooks" in table + line:
            kept.append(table + line)
    return kept
