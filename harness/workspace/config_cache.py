"""A work tree's settings, cached, so that a call parses config files only after one has changed."""

from __future__ import annotations

import marshal
import time

from harness import KIT, __version__
from harness.base import disk
from harness.base.store import Store, digest
from harness.config import TRUST_STAMP, Config, stamp
from harness.workspace.projects import first_creation_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace


def cached_config(workspace: Workspace, root: str, stamps: list[tuple[int, ...]]) -> Config:
    """The settings for the work tree at `root`, whose config files have these `stamps`."""
    store, name = Store(workspace.home), "config/" + digest(root)
    stamps = [*stamps, stamp(store.path(TRUST_STAMP)), stamp(KIT + "/harness/config/schema.py")]
    created = first_creation_time(root + "/.git")  # trust ends with the repository
    key = (__version__, root, stamps, created, bool(workspace.rule_keys))
    try:
        cached_key, *parts = marshal.loads(disk.read_bytes(store.path("cache/" + name)))
        if cached_key == key:
            return Config(root, *parts)
    except (EOFError, ValueError, TypeError):
        pass
    moments = [found[0] for found in stamps if found]
    is_settled = all(not 0 <= time.time_ns() - moment < disk.tick_after(moment) for moment in moments)
    try:
        from harness.workspace.config_files import read_config

        config = read_config(workspace, root)
    except Exception as error:  # our own fault must not take the guard down with it
        workspace.faults.append(("reading the config", error))
        return Config(root, {}, [f"the config could not be loaded ({type(error).__name__})"], [])
    if is_settled:
        store.cache(name, marshal.dumps((key, config.values, config.problems, config.ignored)))
    return config
