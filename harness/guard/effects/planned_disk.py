"""The disk as a command will find it: the real one, under what earlier commands of the same call did to it."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.values import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.workspace import Workspace

MAX_LINKS = 8
STREAMS = ("/dev/fd/", "/dev/std", "/proc/self/fd/")  # symlinks that would lead to the hook's own descriptors


class Planned:
    """A file, folder or link that the call puts in place; kind 0 for a removed one.

    `content` is a file's text or a link's target. `origin` is where the real disk has what was moved or copied here.
    """

    __slots__ = ("kind", "pieces", "origin", "moved")

    def __init__(self, kind: int, content: str = UNKNOWN, origin: str = "", moved: bool = False) -> None:
        self.kind = kind
        self.pieces = [content]  # joined only when read, as a call may append thousands of times
        self.origin = origin
        self.moved = moved

    @property
    def content(self) -> str:
        self.pieces = [joined(self.pieces)]
        return self.pieces[0]


class GitChanges:
    """What earlier commands of the call did in git, and git's own answers do not show yet."""

    def __init__(self) -> None:
        self.unstaged: set[str] = set()  # the paths taken out of the index
        self.untracked: dict[str, list[str]] = {}  # by work tree, the pathspecs of `git rm --cached`
        self.emptied: set[str] = set()  # the work trees that `git switch --orphan` has left with no tracked file
        self.settings: dict[tuple[str, str], list[str]] = {}  # by work tree and key
        self.bookmarks: dict[tuple[str, str], str] = {}  # how jj's have changed, by work tree and name
        self.made_refs = False
        self.fetched = False


class PlannedDisk:
    """Answers about paths, from what the call has put in place so far and else from the real disk."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.planned: dict[str, Planned] = {}
        self.children: dict[str, set[str]] = {}
        self.written: set[str] = set()  # also those edited in place, whose new content is not known
        self.has_links = False

    def real(self, path: str, follow: bool = True) -> str:
        """The path with its symlinks resolved, as far as it is known."""
        if UNKNOWN in path:
            folder, slash, _ = path.partition(UNKNOWN)[0].rpartition("/")
            return self.real(folder or "/").rstrip("/") + path[len(folder) :] if slash else path
        if path.startswith(STREAMS):
            return path
        path = self.workspace.real(path, follow)
        return self._through_planned_links(path, follow) if self.has_links else path

    def _through_planned_links(self, path: str, follow: bool) -> str:
        for _ in range(MAX_LINKS):
            holder, entry = self._nearest(path)
            if not entry or entry.kind != disk.LINK or (holder == path and not follow):
                break
            path = disk.join(disk.parent(holder), entry.content) + path[len(holder) :]
            path = path if UNKNOWN in path else self.workspace.real(path, follow)
        return path

    def _nearest(self, path: str) -> tuple[str, Planned | None]:
        while self.planned and path != "/":
            if path in self.planned:
                return path, self.planned[path]
            path = disk.parent(path)
        return path, None

    def on_disk(self, path: str, moved_only: bool = False) -> str:
        """Where the real disk has, now, what will be at `path`; empty if the call makes or removes it."""
        holder, entry = self._nearest(path)
        if not entry:
            return path
        return entry.origin + path[len(holder) :] if entry.origin and (entry.moved or not moved_only) else ""

    def kind(self, path: str) -> int:
        return self.planned[path].kind if path in self.planned else disk.kind(self.on_disk(path), follow=True)

    def entries(self, folder: str) -> list[str]:
        names = {*disk.entries(self.on_disk(folder)), *self.children.get(folder, ())}
        removed = {name for name in self.children.get(folder, ()) if not self.planned[disk.join(folder, name)].kind}
        return sorted(names - removed)

    def content(self, path: str) -> str | None:
        """What the call itself put into this file; None if it is as on the disk."""
        entry = self.planned.get(path)
        return entry.content if entry and entry.kind == disk.FILE and not entry.origin else None

    def put(self, path: str, entry: Planned) -> None:
        if UNKNOWN in path:
            return
        for name in self.children.pop(path, ()):
            self.put(disk.join(path, name), Planned(0))
            del self.planned[disk.join(path, name)]
        self.children.pop(path, None)
        self.planned[path] = entry
        self.children.setdefault(disk.parent(path), set()).add(disk.name(path))
        self.has_links = self.has_links or entry.kind == disk.LINK

    def append(self, path: str, content: str, read: Callable[[str], str]) -> None:
        """Add to a file. `read` gives what it holds so far, where the call has not put that there itself."""
        entry = self.planned.get(path)
        if not entry or entry.origin or entry.kind != disk.FILE:
            entry = Planned(disk.FILE, read(path))
            self.put(path, entry)
        entry.pieces.append(content)

    def make_folder(self, path: str) -> None:
        if UNKNOWN not in path and not self.kind(path):
            self.make_folder(disk.parent(path))
            self.put(path, Planned(disk.FOLDER))

    def copy(self, source: str, target: str, moved: bool) -> None:
        if disk.within(target, source) or disk.within(source, target):
            return
        known = self.planned.get(source)
        if not (self.kind(source) == self.kind(target) == disk.FOLDER):  # a folder copied onto another adds to it
            origin = self.on_disk(source)
            moved = moved and bool(self.on_disk(source, moved_only=True))
            self.put(
                target, Planned(self.kind(source) or disk.FILE, known.content if known else UNKNOWN, origin, moved)
            )
        for name in list(self.children.get(source, ())):
            if self.kind(disk.join(source, name)):
                self.copy(disk.join(source, name), disk.join(target, name), moved)
