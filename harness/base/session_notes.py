"""Small notes that last for a session: what the user has been told, and which asks they have approved."""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.base.store import Store, digest

KEPT_NS = 7 * 86_400 * 10**9


class SessionNotes:
    """A mark is a line of text. They only spare the user a repeat, so failing to keep one is no error."""

    def __init__(self, home: str, session: str) -> None:
        self.store = Store(home)
        self.path = self.store.path("cache/marks/" + digest(session))

    def kept(self) -> list[str]:
        return disk.read_text(self.path).splitlines()

    def add(self, marks: list[str]) -> None:
        self._append(self.path, marks)

    def hold(self, call: str, marks: list[str]) -> None:
        """Set marks aside until the call with this id has run."""
        self._append(f"{self.path}.{digest(call)}", marks)

    def release(self, call: str) -> None:
        held = f"{self.path}.{digest(call)}"
        marks = disk.read_text(held).splitlines()
        if marks:
            self.add(marks)
            disk.remove(held)

    def _append(self, path: str, marks: list[str]) -> None:
        is_new = not disk.kind(path)
        try:
            self.store.append(path, "\n".join(marks))
        except (OSError, UserError):
            return
        if is_new:
            folder, oldest = disk.parent(path), disk.modified(path) - KEPT_NS
            for name in disk.entries(folder):
                if disk.modified(f"{folder}/{name}") < oldest:
                    disk.remove(f"{folder}/{name}")
