"""The user's data folder, `~/.harness`: private folders, atomic writes, and lines that never tear."""

from __future__ import annotations

import posix

from harness import UserError
from harness.base import disk, quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 2
DATA, PROTECTED = "projects", "protected"  # each has a folder for every project
# The folders that the agent's commands may write inside a client's sandbox. Nothing in them may loosen the guard.
SANDBOX_WRITES = (DATA, "roles", "delegated")
SANDBOX_READS = (PROTECTED, "grants", "cache", "run", "logs", "corpus")
SANDBOX_VARIABLE = "SANDBOX_RUNTIME"  # Claude Code sets it for a sandboxed command
LOG_BYTES = 1 << 20
REPEAT_WINDOW = 1 << 15
KEPT_DIGESTS = 32
_digests: dict[str, str] = {}  # a hook asks for the same few many times


def digest(text: str) -> str:
    """A short, stable name for `text` (64-bit FNV-1a). Stored folder names depend on it."""
    name = _digests.get(text)
    if not name:
        value = 0xCBF29CE484222325
        for byte in text.encode("utf-8", "surrogateescape"):
            value = ((value ^ byte) * 0x100000001B3) & 0xFFFFFFFFFFFFFFFF
        if len(_digests) >= KEPT_DIGESTS:
            _digests.clear()
        name = _digests[text] = f"{value:016x}"
    return name


class Store:
    """Names are relative to the data folder, or absolute."""

    read_only = False  # set by a command that promises to leave no trace, not even a cache

    def __init__(self, home: str) -> None:
        self.root = disk.join(home, ".harness")

    def path(self, name: str) -> str:
        return disk.join(self.root, name)

    def read(self, name: str) -> str:
        return disk.read_text(self.path(name))

    def record(self, name: str, limit: int = disk.MAX_READ, /, **shapes: Any) -> dict[str, Any]:
        """The JSON object in a file; empty if the file is missing or damaged. A field not of its shape is left out."""
        try:
            value = quickjson.loads(disk.read_text(self.path(name), limit) or "{}")
        except (ValueError, RecursionError):
            return {}
        fields = value.items() if isinstance(value, dict) else ()
        return {key: item for key, item in fields if _fits(item, shapes.get(key, object))}

    def write(self, name: str, data: bytes) -> None:
        from harness.base.draft import replace_file

        replace_file(self._prepare(name), data)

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
            self._add(self._prepare(name), mend + line.encode("utf-8", "replace") + b"\n")

    def log(self, name: str, line: str, once: str = "") -> None:
        """Append to a log of which two files are kept. Failing to log never changes a verdict."""
        path = self.path(name)
        try:
            found = disk.status(path)
            if found and found.st_size > LOG_BYTES and not self.is_redirected(path):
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
        self.refuse_links(path)
        return self._make(path)

    def make_folders(self) -> None:
        """Make those that a sandbox's settings name. On Linux, a missing one can be neither opened nor closed."""
        self.check_format()
        if self.format() != FORMAT:  # in an older store, the folders that are opened would hold grants
            raise UserError(f"{self.root} could not be brought up to date.")
        for name in (*SANDBOX_WRITES, *SANDBOX_READS):
            self.folder(name)

    def is_redirected(self, path: str) -> bool:
        """Whether a symlink that a sandboxed command could have made is on the way to `path`.

        Hooks run outside the sandbox, so following it would write or delete where that command could not.
        """
        parts = path[len(self.root) + 1 :].split("/") if disk.below(path, self.root) else [""]
        if parts[0] in SANDBOX_WRITES:
            for _ in parts[1:]:
                if disk.kind(path) == disk.LINK:
                    return True
                path = disk.parent(path)
        return False

    def refuse_links(self, path: str) -> None:
        if self.is_redirected(path):
            raise UserError(f"{path} is reached by a symlink, which is not followed there. Put a copy in its place.")

    def entries(self, folder: str) -> list[str]:
        """The names in a folder, for a clean-up. One that is redirected has none."""
        return [] if self.is_redirected(folder) else disk.entries(folder)

    def _make(self, path: str) -> str:
        if not disk.kind(path, follow=True):
            if path != self.root:
                self._make(disk.parent(path))
            try:
                posix.mkdir(path, 0o700)
            except FileExistsError:
                pass
        return path

    def _prepare(self, name: str) -> str:
        """The path of a file that is about to be written, with its folder made."""
        path = self.path(name)
        self.check_format()
        self.refuse_links(path)
        self._make(disk.parent(path))
        return path

    def _add(self, path: str, data: bytes) -> None:
        # Without O_NONBLOCK, a FIFO in the file's place would hold the hook until the client gave up on it.
        descriptor = posix.open(path, posix.O_WRONLY | posix.O_CREAT | posix.O_NONBLOCK | posix.O_APPEND, 0o600)
        try:
            disk.write_all(descriptor, data)
        finally:
            posix.close(descriptor)

    def format(self) -> int:
        """The number in the file `format`; 0 if there is none."""
        found = self.read("format").strip()
        return int(found) if found.isdecimal() else 0

    def check_format(self) -> None:
        """Before any write: a new store gets its format, and that of a newer release is left as it is."""
        found = self.format()
        if found > FORMAT:
            raise UserError(f"{self.root} has data format {found}, and this release knows {FORMAT}. Upgrade the kit.")
        if not found and not disk.size(self.path("format")):
            descriptor = posix.open(self.folder("") + "/format", posix.O_WRONLY | posix.O_CREAT, 0o600)
            try:
                posix.write(descriptor, b"%d\n" % FORMAT)
            finally:
                posix.close(descriptor)


def has_fields(record: object, **shapes: Any) -> bool:
    """Whether it is an object with each of these fields, in its shape."""
    return isinstance(record, dict) and all(_fits(record.get(key), shape) for key, shape in shapes.items())


def _fits(value: object, shape: Any) -> bool:
    """A shape is a type, or a pair: `list` or `dict`, and the shape of its items."""
    if not isinstance(shape, tuple):
        return isinstance(value, shape)
    items: Any = value.values() if isinstance(value, dict) else value
    return isinstance(value, shape[0]) and all(_fits(item, shape[1]) for item in items)


def _rotate(path: str) -> None:
    """Under a lock: a second process that saw the full log would put the new, empty one in place of the old."""
    from harness.base.lock import Lock

    with Lock(path) as lock:
        found = disk.status(path)
        if found and found.st_size > LOG_BYTES and found.st_ino == posix.fstat(lock.descriptor).st_ino:
            posix.rename(path, path + ".1")
