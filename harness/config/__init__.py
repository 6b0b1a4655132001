"""The settings in force for one work tree. With no config file this costs a stat per layer and imports nothing."""

from __future__ import annotations

import marshal

from harness import KIT, __version__
from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.workspace import Workspace

USER_FILE = ".harness/config.toml"
OWN_FILE = "harness.toml"
# Lowest first. All but the first belong to a client, and only our tables in them count.
PROJECT_FILES = (OWN_FILE, ".codex/config.toml", ".claude/config.toml", ".claude/settings.json")
TRUST_STAMP = "trust-changed"  # rewritten by `harness trust`, so that every cached config is stale at once
SETTLED_NS = 20_000_000  # a file changed again within one tick of the kernel's clock keeps its times


class Config:
    """`values` has what the files set, by dotted key. `problems` and `ignored` are sentences for the user."""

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
        """A list adds to what is built in, so each starts empty and needs no schema."""
        return list(self.values.get(key, ()))

    def is_off(self, *keys: str) -> bool:
        """Whether a file sets any of these to false. Unlike `flag`, it never loads the schema."""
        return any(self.values.get(key) is False for key in keys)

    def _value(self, key: str) -> Any:
        if key in self.values:
            return self.values[key]
        from harness.config.schema import KEYS

        return KEYS[key].default


def layer_paths(home: str, root: str) -> list[str]:
    """The user's file, then the project's. The home folder is no project."""
    names = PROJECT_FILES if root not in ("", home) else ()
    return [disk.join(home, USER_FILE), *[disk.join(root, name) for name in names]]


def load(workspace: Workspace, root: str) -> Config:
    stamps = [_stamp(path) for path in layer_paths(workspace.home, root)]
    if not any(stamps):
        return Config(root, {}, [], [])
    from harness.base.store import Store, digest
    from harness.workspace.projects import first_creation_time

    store, name = Store(workspace.home), "config/" + digest(root)
    stamps += [_stamp(store.path(TRUST_STAMP)), _stamp(KIT + "/harness/config/schema.py")]
    key = (__version__, root, stamps, first_creation_time(root + "/.git"))  # trust ends with the repository
    try:
        cached_key, *parts = marshal.loads(disk.read_bytes(store.path("cache/" + name)))
        if cached_key == key:
            return Config(root, *parts)
    except (EOFError, ValueError, TypeError):
        pass
    import time

    settled = all(not 0 <= time.time_ns() - stamp[0] < SETTLED_NS for stamp in stamps if stamp)
    try:
        from harness.config.layers import combine

        config = combine(workspace, root)
    except Exception as error:  # our own fault must not take the guard down with it
        workspace.faults.append(("reading the config", error))
        return Config(root, {}, [f"the config could not be loaded ({type(error).__name__})"], [])
    if settled:
        store.cache(name, marshal.dumps((key, config.values, config.problems, config.ignored)))
    return config


def _stamp(path: str) -> tuple[int, ...]:
    found = disk.status(path, follow=True)
    return (found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_ino) if found else ()
