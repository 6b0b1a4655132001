"""Paths and files for the per-call path, on `posix` alone: importing `os` costs a tenth of a Python start."""

from __future__ import annotations

import posix

FILE, FOLDER, LINK = 0o100000, 0o040000, 0o120000
TYPE_BITS = 0o170000
MAX_READ = 1 << 22  # bytes of a file, unless the caller says otherwise
TICK_NS = 20 * 10**6  # file times come from a clock that moves in steps
COARSE_TICK_NS = 2 * 10**9  # on a disk that keeps only seconds
BOM = "\ufeff"


def join(folder: str, path: str) -> str:
    return path if path.startswith("/") else f"{folder.rstrip('/')}/{path}"


def from_home(path: str, home: str) -> str:
    """`path` with `home` for a `~` that is its first part. Only a shell knows `~user` and the like."""
    return home + path[1:] if path.partition("/")[0] == "~" else path


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "/"


def name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def dirname(path: str) -> str:
    """What dirname(1) prints. Unlike `parent`, it takes any path as it was typed."""
    return path.rstrip("/").rpartition("/")[0].rstrip("/") or ("/" if path.startswith("/") else ".")


def without_ending(path: str) -> str:
    """`path` up to the last dot of its last part."""
    return path.rpartition(".")[0] if "." in path.rpartition("/")[2] else path


def normal(path: str) -> str:
    """`path` without `.`, `..` and doubled slashes, going by its text alone."""
    kept: list[str] = []
    for part in path.split("/"):
        if part == "..":
            del kept[-1:]
        elif part not in ("", "."):
            kept.append(part)
    return ("/" if path.startswith("/") else "") + "/".join(kept)


def folded(text: str) -> str:
    """Lower case, with accents composed: macOS can store `é` as two characters where a keyboard types one."""
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    return normalize("NFC", text.casefold())


def below(path: str, folder: str) -> bool:
    return path != folder and path.startswith(folder.rstrip("/") + "/")


def within(path: str, folder: str) -> bool:
    return path == folder or below(path, folder)


def folders_above(path: str, root: str = "/") -> list[str]:
    """The folders from that of `path` up to `root`, nearest first; none if it is not below `root`."""
    folders = []
    while below(path, root):
        path = parent(path)
        folders.append(path)
    return folders


def relative(path: str, folder: str) -> str:
    """`path`, which is within `folder`, as seen from there."""
    return path[len(folder) :].lstrip("/") or "."


def status(path: str, follow: bool = False) -> posix.stat_result | None:
    try:
        return posix.stat(path, follow_symlinks=follow)
    except (OSError, ValueError):
        return None


def kind(path: str, follow: bool = False) -> int:
    """FILE, FOLDER, LINK or another file type; 0 if there is nothing."""
    found = status(path, follow)
    return found.st_mode & TYPE_BITS if found else 0


def size(path: str) -> int:
    """Bytes; 0 if there is nothing."""
    found = status(path)
    return found.st_size if found else 0


def modified(path: str) -> int:
    """Nanoseconds; 0 if there is nothing."""
    found = status(path, follow=True)
    return found.st_mtime_ns if found else 0


def changed(path: str) -> int:
    """When the inode last changed, which no program can set back. Nanoseconds; 0 if there is nothing."""
    found = status(path)
    return found.st_ctime_ns if found else 0


def tick_after(moment: int) -> int:
    """For how long a file that changed at this moment could change again and keep its times."""
    return TICK_NS if moment % 10**9 else COARSE_TICK_NS


def entries(folder: str) -> list[str]:
    try:
        return posix.listdir(folder)
    except (OSError, ValueError):
        return []


def subfolders(folder: str) -> list[str]:
    try:
        with posix.scandir(folder) as found:
            return [entry.path for entry in found if entry.is_dir(follow_symlinks=False)]
    except (OSError, ValueError):
        return []


def remove(*paths: str) -> None:
    """Tidy away files of our own. One that is gone already, or cannot go, is no error."""
    for path in paths:
        try:
            posix.unlink(path)
        except OSError:
            pass


def remove_older(paths: list[str], moment: int) -> None:
    """Tidy away those that were not written after the moment."""
    remove(*[path for path in paths if modified(path) <= moment])


def read_all(descriptor: int, limit: int = 1 << 62) -> bytes:
    """Once past `limit`, the rest is read and dropped."""
    chunks = []
    while chunk := posix.read(descriptor, 1 << 18):
        if limit >= 0:
            chunks.append(chunk)
            limit -= len(chunk)
    return b"".join(chunks)


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[posix.write(descriptor, rest) :]


def read_bytes(path: str, limit: int = MAX_READ, offset: int = 0) -> bytes:
    """Up to `limit` bytes of a regular file. Anything else reads as empty: opening a FIFO could wait for ever."""
    found = status(path, follow=True)
    if not found or found.st_mode & TYPE_BITS != FILE:
        return b""
    try:
        descriptor = posix.open(path, posix.O_RDONLY)
        try:
            return posix.pread(descriptor, min(found.st_size, limit), offset)
        finally:
            posix.close(descriptor)
    except OSError:
        return b""


def read_tail(path: str, limit: int) -> bytes:
    found = status(path, follow=True)
    return read_bytes(path, limit, max(found.st_size - limit, 0)) if found else b""


def decode(data: bytes, errors: str = "surrogateescape") -> str:
    """The text of anyone's file. It is `utf-8-sig`, whose codec would be one more import on every call."""
    return data.decode("utf-8", errors).lstrip(BOM)


def as_read_back(content: str) -> str:
    """The text that reading a file would give, once it has this content."""
    return decode(content.encode("utf-8", "surrogatepass"), "replace")


def without_boms(text: str) -> str:
    """For text that was pasted or joined from files, where the BOM of each can stand anywhere."""
    return text.replace(BOM, "")


def read_text(path: str, limit: int = MAX_READ) -> str:
    return decode(read_bytes(path, limit))
