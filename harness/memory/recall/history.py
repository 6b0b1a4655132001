"""A project's past sessions: the archive and its index, kept in step with the clients' transcripts."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Callable, TypeVar

from harness import UserError
from harness.base import disk
from harness.base.lock import Lock
from harness.base.store import Store
from harness.clients.transcript import Item, Reader, advancing
from harness.guard.transcript_redactor import TranscriptRedactor
from harness.memory.recall import text_index
from harness.memory.recall.archive import Archive, Kept, stamp_of
from harness.memory.recall.passages import Passage, passages_of
from harness.memory.recall.sources import Source, all_trees, sources
from harness.memory.recall.text_index import Entry, Index
from harness.text.ids import place_of_id
from harness.workspace import Workspace
from harness.workspace.projects import data_folder, earlier_data_folders

T = TypeVar("T")
Progress = Callable[[int, int], object]
REFUSALS = (errno.EROFS, errno.EPERM, errno.EACCES)
SHORTEST_ID = 8
FOLDER = "/recall"


class History:
    """Get one from `opened`. `warnings` are for the user."""

    def __init__(self, workspace: Workspace, root: str, archive: Archive) -> None:
        self.workspace = workspace
        self.root = root
        self.archive = archive
        self.index_path = archive.folder + "/index.sqlite"
        self.trees = all_trees(workspace, root, archive)
        self.redactor = TranscriptRedactor(workspace)
        # A new clone at the same path gets a new folder, but the same transcripts.
        earlier = [Archive(archive.store, folder + FOLDER, False) for folder in earlier_data_folders(workspace, root)]
        self.forgotten = archive.forgotten().union(*(other.forgotten() for other in earlier))
        self.warnings: list[str] = []

    def ask(self, question: Callable[[Index], T], progress: Progress | None = None, skip: str = "") -> T:
        """Bring the index up to date, but for the session `skip`, and put a question to it."""
        if not text_index.has_fts5():
            raise UserError(
                "searching needs the sqlite3 module with FTS5, which this Python lacks. Sessions are still kept."
                " Install the kit again with a Python that has it, such as python.org's or Homebrew's."
            )
        self.archive.store.refuse_links(self.index_path)

        def attempt() -> T:
            with text_index.opened(self.index_path, self.archive.writable) as index:
                self._update(index, progress, skip)
                return question(index)

        try:
            return attempt()
        except text_index.UnusableError:
            self._discard_index()
        try:
            return attempt()
        except text_index.UnusableError as error:
            raise UserError(f"{self.index_path} cannot be written ({error}). Put that right, then try again.") from None

    def keep(self) -> None:
        """Bring the archive up to date, and the index too if this Python can."""
        if text_index.has_fts5():
            self.ask(lambda index: None)
            return
        for session, source in self._sources().items():
            if self.archive.read(session).source != source.stamp:
                self._keep(session, source, Reader())

    def find(self, start: str) -> str:
        """The session whose id starts so."""
        known = sorted({*self.archive.names(), *self._sources()} - self.forgotten)
        return known[place_of_id(start, known, "sessions of this project", "harness recall")]

    def passages(self, session: str, until: float) -> list[Passage]:
        """What the archive has of a session from before `until`."""
        kept = self._read(session)
        if kept.is_damaged:
            self._warn_of_damage(session)
        return [passage for passage in kept.passages if passage.time < until]

    def short_id(self, session: str) -> str:
        """The start of the id, long enough to tell it from the others."""
        others = [
            other for other in self.archive.names() if other.startswith(session[:SHORTEST_ID]) and other != session
        ]
        starts = (session[:length] for length in range(SHORTEST_ID, len(session)))
        return next((start for start in starts if not any(other.startswith(start) for other in others)), session)

    def forget(self, session: str) -> None:
        """For good. The index goes first and whole, so that no free page holds a word, even if this is cut short."""
        self.archive.store.refuse_links(self.index_path)
        text_index.remove(self.index_path)
        self.archive.mark_forgotten(session)
        self.forgotten.add(session)
        self.archive.sweep()
        for other in self.archive.names():
            self._read(other)

    def _discard_index(self) -> None:
        if self.archive.writable:
            text_index.remove(self.index_path)
        else:
            self.index_path = ""

    def _sources(self) -> dict[str, Source]:
        found = sources(self.workspace, self.trees)
        return {session: source for session, source in found.items() if session not in self.forgotten}

    def _update(self, index: Index, progress: Progress | None, skip: str) -> None:
        self.archive.sweep()
        before = index.entries()
        self._follow_archive(index, before, progress)
        entries = index.entries()
        changed = {
            session: source
            for session, source in self._sources().items()
            if session != skip and source.stamp != entries.get(session, Entry()).source
        }
        advance = advancing(progress, sum(source.size for source in changed.values()))
        for session, source in changed.items():
            if kept := self._keep(session, source, Reader(advance if progress else None)):
                index.put(session, kept, stamp_of(self.archive.path(session)))
        index.commit()
        after = index.entries()
        for session in sorted(before.keys() - after.keys() - self.forgotten):
            self.warnings.append(f"{self.archive.path(session)} was deleted, so that session is no longer searched.")
        for session in [session for session, entry in after.items() if entry.is_damaged]:
            self._warn_of_damage(session)

    def _warn_of_damage(self, session: str) -> None:
        self.warnings.append(
            f"{self.archive.path(session)} is damaged, so only a part of that session is searched."
            " Restore the file from a backup, or delete it."
        )

    def _follow_archive(self, index: Index, entries: dict[str, Entry], progress: Progress | None) -> None:
        stamps = self.archive.stamps()
        for session in entries.keys() - (stamps.keys() - self.forgotten):
            index.drop(session)
        changed = [session for session in stamps if stamps[session] != entries.get(session, Entry()).file]
        for done, session in enumerate(changed, 1):
            if session not in self.forgotten:
                index.put(session, self._read(session), stamp_of(self.archive.path(session)))
            if progress:
                progress(done, len(changed))

    def _read(self, session: str) -> Kept:
        """A kept session, from which anything that it repeats of a forgotten one is now removed."""
        kept = self.archive.read(session)
        allowed = self._allowed(kept.passages)
        if len(allowed) < len(kept.passages):
            kept = kept._replace(passages=allowed)
            self.archive.write(session, kept)
        return kept

    def _allowed(self, passages: list[Passage]) -> list[Passage]:
        return [passage for passage in passages if passage.origin not in self.forgotten]

    def _keep(self, session: str, source: Source, reader: Reader) -> Kept | None:
        """Read a session's transcripts into the archive. What they no longer reach back or forth to stays."""
        items: Iterator[Item] = (item for path in source.paths for item in reader.read(path))
        try:
            found = list(passages_of(items, self.redactor, self.trees))
        except OSError as error:
            if error.errno != errno.ENOENT:  # else the client has just deleted it
                self.warnings.append(f"{error.filename} could not be read ({error.strerror}), so it is not searched.")
            return None
        written = disk.modified(source.paths[0]) / 1e9
        found = [passage if passage.time else passage._replace(time=written) for passage in found]
        kept = Kept(self._allowed(_merged(self.archive.read(session).passages, found)), source.stamp)
        self.archive.write(session, kept)
        return kept


def _merged(old: list[Passage], new: list[Passage]) -> list[Passage]:
    """In order of time. A transcript that was cut short, or lost its subagents', takes nothing from the archive."""
    moments, texts = {passage.time for passage in new}, {passage.text for passage in new}
    lost = [passage for passage in old if passage.time not in moments and passage.text not in texts]
    return sorted([*lost, *new], key=lambda passage: passage.time)


@contextmanager
def opened(workspace: Workspace, root: str, on_wait: Callable[[], object] | None = None) -> Iterator[History]:
    """The project's history, to one process at a time. Where nothing may be written, it is searched all the same."""
    store = Store(workspace.home)
    try:
        store.check_format()
        folder = store.folder(data_folder(workspace, root, create=True) + FOLDER)
    except OSError as error:
        if error.errno not in REFUSALS:
            raise
        folder = data_folder(workspace, root) + FOLDER
    with ExitStack() as stack:
        if disk.kind(folder):
            try:
                stack.enter_context(Lock(folder, seconds=1))
            except BlockingIOError:
                if on_wait:
                    on_wait()
                stack.enter_context(Lock(folder))
        yield History(workspace, root, Archive(store, folder, _is_writable(folder)))


def _is_writable(folder: str) -> bool:
    """By trying, since a sandbox's rules do not show in a folder's mode."""
    try:
        os.close(os.open(folder + "/probe", os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600))
    except OSError as error:
        if error.errno not in (*REFUSALS, errno.ENOENT):
            raise
        return False
    return True
