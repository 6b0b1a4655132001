"""Which tasks name the same file, without comparing them pair by pair."""

from __future__ import annotations

import posixpath
from bisect import bisect_left
from fnmatch import fnmatchcase
from unicodedata import normalize

from harness.plans.model import Task

LAST_CHARACTER = "\U0010ffff"


def normal(path: str) -> str:
    """One spelling for all that may name the same file."""
    return posixpath.normpath(normalize("NFC", path).replace("\\", "/")).casefold()


class Claims:
    """The files of `tasks`, claimed in numbered slots such as waves. A set of slots is the bits of an int."""

    def __init__(self, tasks: list[Task]) -> None:
        self.paths = {task: set(map(normal, task.files)) for task in tasks}
        every = sorted({path for own in self.paths.values() for path in own})
        self.around = {path: [path] for path in every}  # with the folders and patterns that take it in
        for wide in every:
            for path in _covered(wide, every):
                self.around[path].append(wide)
        self.named = dict.fromkeys(every, 0)  # the slots that claim this very path
        self.inside = dict.fromkeys(every, 0)  # those that claim it, or something in it

    def add(self, task: Task, slot: int) -> None:
        for path in self.paths[task]:
            self.named[path] |= 1 << slot
            for wide in self.around[path]:
                self.inside[wide] |= 1 << slot

    def clashes(self, task: Task) -> int:
        slots = 0
        for path in self.paths[task]:
            slots |= self.inside[path]
            for wide in self.around[path]:
                slots |= self.named[wide]
        return slots


def _covered(wide: str, ordered: list[str]) -> list[str]:
    def starting(start: str) -> list[str]:
        return ordered[bisect_left(ordered, start) : bisect_left(ordered, start + LAST_CHARACTER)]

    found = starting(wide + "/")
    if "*" in wide:
        pattern, start = wide.replace("**/", "*"), wide.replace("?", "*").replace("[", "*").partition("*")[0]
        found += [path for path in starting(start) if path != wide and fnmatchcase(path, pattern)]
    return found


def sharing_files(tasks: list[Task]) -> set[Task]:
    """The tasks that share a file with an earlier one."""
    claims, sharing = Claims(tasks), set()
    for task in tasks:
        if claims.clashes(task):
            sharing.add(task)
        claims.add(task, 0)
    return sharing
