"""Small notes that last for a session, such as what the user has been told and which asks they have approved."""

from __future__ import annotations

from harness import UserError
from harness.base import DAY_NS, disk
from harness.base.store import Store, digest

KEPT_NS = 7 * DAY_NS


class NoteKind:
    """One kind of note. A feature defines its own as constants, with a one-word name that no other kind has."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class SessionNotes:
    """A note is a line of text. They only spare the user a repeat, so failing to keep one is no error."""

    def __init__(self, home: str, session: str) -> None:
        self.store = Store(home)
        self.path = self.store.path("cache/marks/" + digest(session))

    def of(self, kind: NoteKind, limit: int = disk.MAX_READ) -> list[str]:
        """The notes of one kind, oldest first."""
        pairs = (line.partition(" ") for line in disk.read_text(self.path, limit).split("\n"))
        return [note for name, _, note in pairs if name == kind.name]

    def note(self, kind: NoteKind, *notes: str) -> None:
        self._append(self.path, [f"{kind.name} {note}" for note in notes])

    def note_once_run(self, call: str, kind: NoteKind, *notes: str) -> None:
        """Set notes aside until `release` says that the call with this id has run."""
        self._append(f"{self.path}.{digest(call)}", [f"{kind.name} {note}" for note in notes])

    def release(self, call: str) -> None:
        held = f"{self.path}.{digest(call)}"
        if lines := disk.read_text(held).rstrip("\n"):
            self._append(self.path, [lines])
            disk.remove(held)

    def withdraw(self, call: str) -> None:
        """Drop the notes that were set aside for a call."""
        disk.remove(f"{self.path}.{digest(call)}")

    def _append(self, path: str, lines: list[str]) -> None:
        is_new = not disk.kind(path)
        try:
            self.store.append(path, "\n".join(lines))
        except (OSError, UserError):
            return
        if is_new:
            folder = disk.parent(path)
            disk.remove_older([f"{folder}/{name}" for name in disk.entries(folder)], disk.modified(path) - KEPT_NS)
