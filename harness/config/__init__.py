"""The settings in force for one work tree. With no config file this costs a stat per layer and imports nothing."""

from __future__ import annotations

from harness import UserError
from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

USER_FILE = ".harness/config.toml"
OWN_FILE = "harness.toml"
# Lowest first. They belong to a client, and only our tables in them count.
CLIENT_FILES = (".codex/config.toml", ".claude/config.toml", ".claude/settings.json")
PROJECT_FILES = (OWN_FILE, *CLIENT_FILES)
TRUST_STAMP = "trust-changed"  # rewritten by `harness trust`, so that every cached config is stale at once


class Config:
    """The settings in force for one work tree.

    `values` has what the files set, by dotted key. `problems` and `ignored` are sentences for the user.
    """

    def __init__(self, root: str, values: dict[str, Any], problems: list[str], ignored: list[str]) -> None:
        self.root = root
        self.values = values
        self.problems = problems
        self.ignored = ignored

    def flag(self, key: str) -> bool:
        return bool(self._value(key))

    def text(self, key: str) -> str:
        return str(self._value(key))

    def number(self, key: str) -> int:
        return int(self._value(key))

    def strings(self, key: str) -> list[str]:
        """The texts of a list setting. A list adds to what is built in, so it starts empty and needs no schema."""
        return list(self.values.get(key, ()))

    def is_off(self, *keys: str) -> bool:
        """Whether a file sets any of these to false. Unlike `flag`, it never loads the schema."""
        return any(self.values.get(key) is False for key in keys)

    def check_enabled(self, table: str) -> None:
        """Refuse a command whose table has `enable = false`."""
        if self.is_off(f"{table}.enable"):
            raise UserError(f"this is turned off here: {table}.enable is false in the config. The user can turn it on.")

    def snapshot_megabytes(self) -> int:
        """The most that undo saves of one call."""
        return min(self.number("undo.max_snapshot_mb"), self.number("undo.max_total_mb"))

    def _value(self, key: str) -> Any:
        if key in self.values:
            return self.values[key]
        from harness.config.index import INDEX

        return INDEX[key]


def layer_paths(home: str, root: str) -> list[str]:
    """The user's file, then the project's. The home folder is no project."""
    names = PROJECT_FILES if root not in ("", home) else ()
    return [disk.join(home, USER_FILE), *[disk.join(root, name) for name in names]]


def stamp(path: str) -> tuple[int, ...]:
    """What changes whenever the file does, the time of that change first; empty if there is no such file."""
    found = disk.status(path, follow=True)
    return (found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_ino) if found else ()
