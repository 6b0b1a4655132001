"""The user's data folder, `~/.harness`: private folders, atomic writes, and lines that never tear."""

from __future__ import annotations

import posix

from harness import UserError, disk, quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
LOG_BYTES = 1 << 20
REPEAT_WINDOW = 1 << 15


def digest(text: str) -> str:
    """A short, stable name for `text` (64-bit FNV-1a). Stored folder names depend on it."""
    value = 0xCBF29CE484222325
    for byte in text.encode("utf-8", "surrogateescape"):
        value = ((value ^ byte) * 0x100000001B3) & 0xFFFFFFFFFFFFFFFF
    return f"{value:016x}"


class Store:
    """Names are relative to the data folder, or absolute."""

    read_only = False  # set by a command that promises to leave no trace, not even a cache

    def __init__(self, home: str) -> None:
        self.root = disk.join(home, ".harness")

    def path(self, name: str) -> str:
        return disk.join(self.root, name)

    def read(self, name: str) -> str:
        return disk.read_text(self.path(name))

    def record(self, name: str, **shapes: Any) -> dict[str, Any]:
        """The JSON object in a file; empty if the file is missing or damaged. A field not of its shape is left out."""
        try:
            value = quickjson.loads(self.read(name) or "{}")
        except (ValueError, RecursionError):
            return {}
        fields = value.items() if isinstance(value, dict) else ()
        return {key: item for key, item in fields if _fits(item, shapes.get(key, object))}

    def write(self, name: str, data: bytes) -> None:
        path = self.path(name)
        draft = f"{path}.{posix.getpid()}.tmp"
        try:
            self._put(draft, posix.O_TRUNC, data)
            posix.rename(draft, path)
        except OSError:
            disk.remove(draft)
            raise

    def cache(self, name: str, data: bytes) -> None:
        """Keep what can be worked out again. A full disk or a read-only home only makes things slower."""
        try:
            if not self.read_only:
                self.write(f"cache/{name}", data)
        except (OSError, UserError):
            pass

    def append(self, name: str, line: str, once: str = "") -> None:
        """One write to a file opened for appending, so that parallel sessions never mix their lines.

        Nothing is added if the latest lines hold `once`: a hook runs twice when the helper fails it half-way.
        """
        latest = disk.read_tail(self.path(name), REPEAT_WINDOW if once else 1)
        if not once or once.encode("utf-8", "replace") not in latest:
            mend = b"" if latest[-1:] in (b"", b"\n") else b"\n"  # a full disk cut the last line short
            self._put(self.path(name), posix.O_APPEND, mend + line.encode("utf-8", "replace") + b"\n")

    def log(self, name: str, line: str, once: str = "") -> None:
        """Append to a log of which two files are kept. Failing to log never changes a verdict."""
        path = self.path(name)
        try:
            found = disk.status(path)
            if found and found.st_size > LOG_BYTES:
                _rotate(path)
        except OSError:  # another process has just done it
            pass
        try:
            self.append(name, line, once)
        except (OSError, UserError):
            pass

    def folder(self, name: str) -> str:
        """The path of a folder, made if need be."""
        path = self.path(name).rstrip("/")
        if not disk.kind(path, follow=True):
            if path != self.root:
                self.folder(disk.parent(path))
            try:
                posix.mkdir(path, 0o700)
            except FileExistsError:
                pass
        return path

    def _put(self, path: str, mode: int, data: bytes) -> None:
        self.check_format()
        self.folder(disk.parent(path))
        descriptor = posix.open(path, posix.O_WRONLY | posix.O_CREAT | mode, 0o600)
        try:
            disk.write_all(descriptor, data)
        finally:
            posix.close(descriptor)

    def check_format(self) -> None:
        """Before any write: the folder of a newer release is left as it is."""
        found = self.read("format").strip()
        if found.isdecimal() and int(found) > FORMAT:
            raise UserError(f"{self.root} has data format {found}, and this release knows {FORMAT}. Upgrade the kit.")
        if not found:
            descriptor = posix.open(self.folder("") + "/format", posix.O_WRONLY | posix.O_CREAT, 0o600)
            try:
                posix.write(descriptor, b"%d\n" % FORMAT)
            finally:
                posix.close(descriptor)


def _fits(value: object, shape: Any) -> bool:
    """A shape is a type, or a pair: `list` or `dict`, and the shape of its items."""
    if not isinstance(shape, tuple):
        return isinstance(value, shape)
    items: Any = value.values() if isinstance(value, dict) else value
    return isinstance(value, shape[0]) and all(_fits(item, shape[1]) for item in items)


def _rotate(path: str) -> None:
    """Under a lock: a second process that saw the full log would put the new, empty one in place of the old."""
    descriptor = posix.open(path, posix.O_WRONLY)
    try:
        posix.lockf(descriptor, posix.F_LOCK, 0)
        found = disk.status(path)
        if found and found.st_size > LOG_BYTES and found.st_ino == posix.fstat(descriptor).st_ino:
            posix.rename(path, path + ".1")
    finally:
        posix.close(descriptor)
