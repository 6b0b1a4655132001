"""Changing the Markdown files. Only the lines of changed entries are touched; the rest stays byte for byte."""

from __future__ import annotations

import re
import time
from functools import cached_property
from pathlib import Path
from typing import Any, Dict, Set

from harness.base import disk, times
from harness.base.atomic import read_if_present, write_atomic
from harness.base.store import Store
from harness.memory import pages
from harness.memory.backlog import DAY
from harness.memory.entries import BY_HAND, FAIR, TOPICS, WEAK, Entry, entries_in, id_of, read_lines
from harness.memory.learn import Lesson
from harness.memory.learn.conflicts import filed_under, replaces, sought_under
from harness.text import private_parts
from harness.text.redact import redact

LIFE_DAYS = {WEAK: 30, FAIR: 120}
STATED = ("constraints", "decisions", "facts", "architecture", "glossary")
PER_TOPIC = 200
SAVING_SECONDS = 0.5  # for so long, a file that is missing or cut short may be one that an editor is still writing
DELETED = "/deleted.md"
Index = Dict[object, Set[str]]  # the ids of entries, some of which may be dropped by now


def one_line(text: str) -> str:
    """Text that holds no secret and cannot pass for an entry's note."""
    return re.sub("<!-+(?= id=)", "<!-", private_parts.one_line(text, limit=1 << 20)).strip()


class EntryStore:
    """`known` has what we last saw in the files, so an entry that is missing from them was deleted by the user."""

    def __init__(self, store: Store, folder: str, state: dict[str, Any]) -> None:
        self.store, self.folder = store, folder
        found = {topic: self._read(topic) for topic in TOPICS}
        self.entries = {entry.id: entry for topic, (_, text) in found.items() for entry in entries_in(topic, text)}
        self.mended = [topic for topic, (saved, text) in found.items() if saved not in (None, text)]
        self.before = {id: entry.line() for id, entry in self.entries.items()}
        self.known: dict[str, dict[str, Any]] = state.setdefault("known", {})
        self.gone: dict[str, str] = state.setdefault("gone", {})  # id to subject
        self.forgotten: set[str] = set()
        self.dropped: list[Entry] = []
        # Before there are copies to mend it from, what a blank file held can at least be learned again.
        has_blank = any(saved is not None and not text.strip() for saved, text in found.values())
        is_lost = has_blank and not disk.kind(folder + pages.COPIES)
        for id in self.known.keys() - self.entries.keys():
            subject = self.known.pop(id).get("subject", "")
            if not is_lost:
                self.gone[id] = subject
        for id in self.gone.keys() & self.entries.keys():  # the user has put it back
            self.known[id] = {"subject": self.gone.pop(id)}

    def _read(self, topic: str) -> tuple[str | None, str]:
        """The file's text, if there is a file, and what it should be. One that cannot be read is an error."""
        path = Path(pages.path_of(self.folder, topic))

        def look() -> tuple[str | None, str]:
            data = read_if_present(path)
            saved = None if data is None else pages.decode(data)
            return saved, "" if saved is None else pages.mended(self.folder, topic, saved)

        saved, text = look()
        if saved != text and disk.kind(pages.copy_of(self.folder, topic)):
            age = time.time() - disk.modified(str(path.parent if saved is None else path)) / 1e9
            time.sleep(min(max(SAVING_SECONDS - age, 0), SAVING_SECONDS))
            return look()
        return saved, text

    def learn(self, lesson: Lesson, revive: bool = False) -> Entry | None:
        text = one_line(lesson.text)
        source = "-".join(re.findall(r"[\w:.]+", lesson.source))
        signature = one_line(lesson.signature).replace("-->", "")
        entry = Entry(id_of(text), lesson.topic, text, times.day(lesson.time), source, lesson.weight, signature)
        if revive:
            self.gone.pop(entry.id, None)
        elif not text or entry.id in self.gone or (lesson.subject and lesson.subject in self.gone.values()):
            return None
        rivals = [old for old in self._near(entry, lesson.subject) if self._meets(entry, lesson.subject, old)]
        for old in rivals:
            if old.source == BY_HAND:
                if old.id == entry.id or old.text == text or lesson.subject:
                    return old
            elif self.known.get(old.id, {}).get("time", 0) > lesson.time:
                return old
        for old in rivals:
            if old.id == entry.id and old.weight > entry.weight:
                entry.topic, entry.weight, entry.source = old.topic, old.weight, old.source
            elif old.id != entry.id and old.source != BY_HAND:
                if entry.source not in ("prompt", "user") and old.weight > entry.weight:
                    continue  # a model's proposal does not overrule the user
                entry.weight = max(entry.weight, old.weight)
                self.drop(old)
        self.entries[entry.id] = entry
        self.known[entry.id] = {name: getattr(lesson, name) for name in ("time", "subject", "needs", "branch")}
        self._file(self._index, entry)
        return entry

    @cached_property
    def _index(self) -> Index:
        index: Index = {}
        for entry in self.entries.values():
            self._file(index, entry)
        return index

    def _file(self, index: Index, entry: Entry) -> None:
        subject = self.known.get(entry.id, {}).get("subject", "")
        # Nothing replaces a line of the user's, so its words need no weighing.
        keys = [("subject", subject)] if subject else [] if entry.source == BY_HAND else filed_under(entry.text)
        for key in (entry.id, entry.text, *keys):
            index.setdefault(key, set()).add(entry.id)

    def _near(self, new: Entry, subject: str) -> list[Entry]:
        """The few that `new` may meet, the oldest first."""
        ids: set[str] = set()
        for key in (new.id, new.text, *([("subject", subject)] if subject else sought_under(new.text))):
            if key in self._index:
                self._index[key] = {id for id in self._index[key] if id in self.entries}
                ids |= self._index[key]
        return sorted((self.entries[id] for id in ids), key=lambda old: (old.date, old.id))

    def _meets(self, new: Entry, subject: str, old: Entry) -> bool:
        if new.id == old.id or new.text == old.text:
            return True
        other = self.known.get(old.id, {}).get("subject", "")
        if subject or other:
            return bool(subject == other)
        return new.topic in STATED and old.topic in STATED and replaces(new.text, old.text)

    def drop(self, entry: Entry) -> None:
        del self.entries[entry.id]
        self.known.pop(entry.id, None)
        if entry.id in self.before:
            self.dropped.append(entry)

    def forget(self, entry: Entry) -> None:
        self.gone[entry.id] = self.known.get(entry.id, {}).get("subject", "")
        self.forgotten.add(entry.id)
        self.drop(entry)

    def expire(self) -> None:
        """Age counts from the latest entry, so that a project left alone for months forgets nothing."""
        latest = min(time.time(), max((each.get("time", 0) for each in self.known.values()), default=0))
        for topic in TOPICS:
            weak = [each for each in self.entries.values() if each.topic == topic and each.weight in LIFE_DAYS]
            for rank, entry in enumerate(sorted(weak, key=lambda each: (each.weight, each.date), reverse=True)):
                if rank >= PER_TOPIC or entry.date < times.day(latest - LIFE_DAYS[entry.weight] * DAY):
                    self.drop(entry)

    def added(self) -> list[Entry]:
        return [entry for id, entry in self.entries.items() if id not in self.before]

    def write(self) -> None:
        for topic in TOPICS:
            saved, old = self._read(topic)  # again: it may have been edited
            new = self._revised(topic, old)
            if new != (saved or ""):
                path = pages.path_of(self.folder, topic)
                self.store.refuse_links(path)
                self.store.folder(disk.parent(path))
                write_atomic(Path(path), new.encode("utf-8", "surrogateescape"), 0o600)
            self._keep_copy(topic, new)

    def _keep_copy(self, topic: str, text: str) -> None:
        """A file cut at a line's end looks like a deletion, so deleted lines are set aside for the user to put back."""
        path = pages.copy_of(self.folder, topic)
        copy = pages.read(path)
        if copy == text:
            return
        deleted = [line for line, entry in read_lines(topic, copy) if entry and entry.id not in self.before]
        if deleted:
            heading = f"## From {topic}.md, {times.day(time.time())}"
            lines = redact(
                private_parts.without_tag("\n".join(deleted), "private")
            )  # a line may be deleted for its secret
            self.store.log(self.folder + DELETED, f"{heading}\n\n{lines}\n")
        if text:
            self.store.write(path, text.encode("utf-8", "surrogateescape"))
        else:
            self.store.refuse_links(path)
            Path(path).unlink()

    def _revised(self, topic: str, content: str) -> str:
        ending = "\r" * ("\r\n" in content)
        changed = {
            id: entry.line() + ending
            for id, entry in self.entries.items()
            if entry.topic == topic and entry.line() != self.before.get(id)
        }
        lines = []
        for line, entry in read_lines(topic, content):
            if not entry or (entry.source == BY_HAND and entry.id not in self.forgotten):
                lines.append(line)
            elif entry.id in changed:
                lines.append(changed.pop(entry.id))
            elif entry.id in self.entries or entry.id not in self.before:
                now = self.entries.get(entry.id, entry)
                lines += [line] * (now.topic == topic or now.line() == self.before.get(entry.id))
        kept = "\n".join(lines)
        if not changed:
            return kept
        kept = kept or f"# {topic.title()}\n\n"
        return kept + f"{ending}\n" * (not kept.endswith("\n")) + "\n".join(changed.values()) + "\n"
