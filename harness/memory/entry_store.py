"""Changing the Markdown files. Only the lines of changed entries are touched; the rest stays byte for byte."""

from __future__ import annotations

import re
import time
from functools import cached_property
from pathlib import Path
from typing import Any, Dict, NamedTuple, Set

from harness.base import DAY, disk, times
from harness.base.atomic import read_if_present, write_atomic
from harness.base.store import Store
from harness.formats.saved_text import SavedText
from harness.memory import pages
from harness.memory.earlier import is_retired
from harness.memory.entries import BY_HAND, FAIR, PINNED, TOPICS, WEAK, Entry, entries_in, id_of, read_lines
from harness.memory.learn import Lesson
from harness.memory.learn.conflicts import filed_under, replaces, sought_under
from harness.text.display import flattened
from harness.workspace.redactor import Redactor

LIFE_DAYS = {WEAK: 30, FAIR: 120}
STATED = ("constraints", "decisions", "facts", "architecture", "glossary")
PER_TOPIC = 200
SAVING_SECONDS = 0.5  # for so long, a file that is missing or cut short may be one that an editor is still writing
DELETED = "/deleted.md"
Index = Dict[object, Set[str]]  # the ids of entries, some of which may be dropped by now


def entry_text(text: str) -> str:
    """Redacted text as an entry has it: one line with nothing unseen, which cannot pass for an entry's note."""
    return re.sub("<!-+(?= id=)", "<!-", flattened(text)).strip()


def _entry_of(lesson: Lesson, redactor: Redactor) -> Entry:
    text = entry_text(redactor.text(lesson.text))
    source = "-".join(re.findall(r"[\w:.]+", lesson.source))
    signature = entry_text(lesson.signature).replace("-->", "")
    return Entry(id_of(text), lesson.topic, text, times.day(lesson.time), source, lesson.weight, signature)


class Page(NamedTuple):
    """A topic's file. `saved` is None if there is none; `whole` is what it should hold."""

    saved: bytes | None
    whole: bytes


class EntryStore:
    """A project's entries. `known` has those last seen in the files, so one that is missing was deleted by the user."""

    def __init__(self, store: Store, folder: str, state: dict[str, Any], redactor: Redactor) -> None:
        self.store, self.folder, self.redactor = store, folder, redactor
        found = {topic: self._read(topic) for topic in TOPICS}
        self.entries = {
            entry.id: entry for topic, page in found.items() for entry in entries_in(topic, disk.decode(page.whole))
        }
        self.mended = [topic for topic, page in found.items() if page.saved not in (None, page.whole)]
        self.before = {id: entry.line() for id, entry in self.entries.items()}
        self.known: dict[str, dict[str, Any]] = state.setdefault("known", {})
        self.gone: dict[str, str] = state.setdefault("gone", {})  # id to subject
        self.forgotten: set[str] = set()
        self.dropped: list[Entry] = []
        self._follow_deletions(list(found.values()))

    def _follow_deletions(self, found: list[Page]) -> None:
        """Note which entries the user has deleted from the files, and which they have put back."""
        # Before there are copies to mend it from, what a blank file held can at least be learned again.
        has_blank = any(page.saved is not None and not page.whole.strip() for page in found)
        is_lost = has_blank and not disk.kind(self.folder + pages.COPIES)
        for id in self.known.keys() - self.entries.keys():
            subject = self.known.pop(id).get("subject", "")
            if not is_lost:
                self.gone[id] = subject
        for id in self.gone.keys() & self.entries.keys():
            self.known[id] = {"subject": self.gone.pop(id)}

    def _read(self, topic: str) -> Page:
        """The topic's file, once an editor has had time to save it. One that cannot be read is an error."""
        path = Path(pages.path_of(self.folder, topic))

        def look() -> Page:
            saved = read_if_present(path)
            return Page(saved, b"" if saved is None else pages.mended(self.folder, topic, saved))

        page = look()
        if page.saved != page.whole and disk.kind(pages.copy_of(self.folder, topic)):
            age = time.time() - disk.modified(str(path.parent if page.saved is None else path)) / 1e9
            time.sleep(min(max(SAVING_SECONDS - age, 0), SAVING_SECONDS))
            return look()
        return page

    def learn(self, lesson: Lesson, revive: bool = False) -> Entry | None:
        """The entry that now stands for the lesson. None for one that the user has deleted, unless it is revived.

        A lesson with a subject and no text withdraws what was learned on that subject.
        """
        entry = _entry_of(lesson, self.redactor)
        if not entry.text and lesson.subject:
            self._withdraw(lesson.subject)
        if revive:
            self.gone.pop(entry.id, None)
        elif not entry.text or self._was_deleted(entry, lesson.subject):
            return None
        rivals = [old for old in self._near(entry, lesson.subject) if self._meets(entry, lesson.subject, old)]
        for old in rivals:
            if self._prevails(old, entry, lesson):
                return old
        for old in rivals:
            self._supersede(old, entry)
        self.entries[entry.id] = entry
        self.known[entry.id] = {
            "time": lesson.time,
            "subject": lesson.subject,
            "needs": lesson.needs,
            "branch": lesson.branch,
        }
        self._file(self._index, entry)
        return entry

    def _withdraw(self, subject: str) -> None:
        for entry in list(self.entries.values()):
            if entry.weight < PINNED and self.known.get(entry.id, {}).get("subject") == subject:
                self.drop(entry)

    def _was_deleted(self, entry: Entry, subject: str) -> bool:
        return entry.id in self.gone or (bool(subject) and subject in self.gone.values())

    def _prevails(self, old: Entry, new: Entry, lesson: Lesson) -> bool:
        """Whether the rival stands instead: it is the user's own line on the same thing, or it is later."""
        if old.source == BY_HAND:
            return old.id == new.id or old.text == new.text or bool(lesson.subject)
        return bool(self.known.get(old.id, {}).get("time", 0) > lesson.time)

    def _supersede(self, old: Entry, new: Entry) -> None:
        """Let `new` take the rival's place and weight. A model's proposal does not overrule the user."""
        if old.id == new.id:
            if old.weight > new.weight and old.source != "fix":
                new.topic, new.weight, new.source = old.topic, old.weight, old.source
        elif old.source != BY_HAND and (new.source in ("prompt", "user") or old.weight <= new.weight):
            new.weight = max(new.weight, old.weight)
            self.drop(old)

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
        """Drop old, weak entries. Age counts from the latest event learned from, so a project left alone keeps all."""
        self._drop_retired()
        learned = [self.known.get(id, {}).get("time", 0) for id, entry in self.entries.items() if entry.weight < PINNED]
        latest = min(time.time(), max(learned, default=0))
        for topic in TOPICS:
            weak = [entry for entry in self.entries.values() if entry.topic == topic and entry.weight in LIFE_DAYS]
            for rank, entry in enumerate(sorted(weak, key=lambda entry: (entry.weight, entry.date), reverse=True)):
                if rank >= PER_TOPIC or entry.date < times.day(latest - LIFE_DAYS[entry.weight] * DAY):
                    self.drop(entry)

    def _drop_retired(self) -> None:
        for entry in list(filter(is_retired, self.entries.values())):
            self.drop(entry)

    def added(self) -> list[Entry]:
        return [entry for id, entry in self.entries.items() if id not in self.before]

    def write(self) -> None:
        for topic in TOPICS:
            page, path = self._read(topic), pages.path_of(self.folder, topic)  # again: it may have been edited
            old = SavedText(page.whole, path)
            new = old.as_bytes(self._revised(topic, old))
            if new != (page.saved or b""):
                self.store.refuse_links(path)
                self.store.folder(disk.parent(path))
                write_atomic(Path(path), new, 0o600)
            self._keep_copy(topic, new)

    def _keep_copy(self, topic: str, data: bytes) -> None:
        """Renew the copy. A cut at a line's end looks like a deletion, so deleted lines are set aside for the user."""
        path = pages.copy_of(self.folder, topic)
        copy = pages.read(path)
        if copy == data:
            return
        lines = read_lines(topic, disk.decode(copy))
        deleted = "\n".join(line for line, entry in lines if entry and entry.id not in self.before)
        if deleted:
            heading = f"## From {topic}.md, {times.day()}"
            safe = self.redactor.text(deleted)  # a line may be deleted for its secret
            self.store.log(self.folder + DELETED, f"{heading}\n\n{safe}\n")
        if data:
            self.store.write(path, data)
        else:
            self.store.refuse_links(path)
            Path(path).unlink()

    def _revised(self, topic: str, page: SavedText) -> str:
        """The page's text, with changed entries in their places and new ones at the end."""
        ending = page.newline[:-1]  # the lines are joined by the last character alone
        changed = {id: line + ending for id, line in self._changed_lines(topic).items()}
        lines = []
        for line, entry in read_lines(topic, page.text):
            if not entry or (entry.source == BY_HAND and entry.id not in self.forgotten):
                lines.append(line)
            elif entry.id in changed:
                lines.append(changed.pop(entry.id))
            elif self._stays(entry):
                lines.append(line)
        kept = "\n".join(lines)
        return _with_lines(kept or f"# {topic.title()}\n\n", page.newline, *changed.values()) if changed else kept

    def _changed_lines(self, topic: str) -> dict[str, str]:
        lines = {id: entry.line() for id, entry in self.entries.items() if entry.topic == topic}
        return {id: line for id, line in lines.items() if line != self.before.get(id)}

    def _stays(self, entry: Entry) -> bool:
        """Whether a line of a file was neither dropped nor moved to another topic."""
        now = self.entries.get(entry.id)
        if not now:
            return entry.id not in self.before  # it has been pasted in meanwhile
        return now.topic == entry.topic or now.line() == self.before.get(entry.id)


def _with_lines(text: str, newline: str, *lines: str) -> str:
    return (text if text.endswith("\n") else text + newline) + "\n".join(lines) + "\n"
