"""The modules that the helper loads while no call is waiting, so that a call seldom has to."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from harness import KIT
from harness.base import disk

# Those that every session needs come first. A package stands for all that is in it.
WANTED = (
    *("hooks/events/post_tool", "memory/record", "memory/cue", "undo/journal", "workspace", "guard", "text", "plans"),
    *("undo/capture", "undo/made", "undo/retention", "clients/interjections", "clients/outcome", "base/background"),
)
LINUX_ONLY = "undo/journal/watching"  # loaded only where `journal.can_watch`


def module_names() -> list[str]:
    paths = [path for wanted in WANTED for path in _modules_at(wanted) if path != LINUX_ONLY]
    return ["harness." + path.replace("/", ".") for path in paths]


def load(name: str) -> None:
    with suppress(Exception):  # a call that needs the module meets the fault itself, and the others stay warm
        __import__(name)


def _modules_at(path: str) -> Iterator[str]:
    yield path
    for entry in sorted(disk.entries(f"{KIT}/harness/{path}")):
        name = entry.partition(".py")[0]
        if name.isidentifier() and not name.startswith("_"):
            yield from _modules_at(f"{path}/{name}")
