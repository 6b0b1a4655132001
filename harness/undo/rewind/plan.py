"""All that taking back some calls would change. Making it changes nothing in any work tree."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass

from harness.base import disk
from harness.undo.databases import JOURNALS, WAL
from harness.undo.rewind import expired, wal_databases
from harness.undo.rewind.chains import FILE, Chains, Link, Thing
from harness.undo.rewind.files import FilePlan
from harness.undo.rewind.repositories import RepositoryPlan
from harness.undo.rewind.sources import Sources
from harness.undo.snapshot_store import Record


@dataclass(frozen=True)
class Choice:
    """`only` narrows a plan to some paths, and leaves git alone. `keep` leaves paths out. `force` wins conflicts."""

    only: Sequence[str] = ()
    keep: Sequence[str] = ()
    force: bool = False

    def wants(self, path: str) -> bool:
        return (not self.only or _is_among(path, self.only)) and not _is_among(path, self.keep)


def _is_among(path: str, places: Sequence[str]) -> bool:
    """Whether it is in one of the places, or is the journal of a database that is one."""
    return any(disk.within(path, place) or path in [place + end for end in JOURNALS] for place in places)


class Plan:
    """`files` is what would become of the files, and `moves` of each work tree's repository. `notes` say what stays.

    `others` are the calls of other sessions, whose changes stay.
    """

    def __init__(self, sources: Sources, calls: list[Record], others: list[Record], choice: Choice) -> None:
        self.sources = sources
        self.calls = calls = copy.deepcopy(calls)  # their states are resolved in place
        self.choice = choice
        self.files = FilePlan(sources.archive, choice.force)
        self.moves: dict[str, Record] = {}
        self.notes: list[str] = []
        self._note_removed_repositories()
        self._vanished = self._vanished_roots()
        chains = Chains(calls, copy.deepcopy(others))
        links = {thing: links for thing, links in chains.links.items() if self._is_wanted(thing, chains)}
        held = self._plan_repositories(links) if not choice.only else ()
        self._plan_files({thing.place: links[thing] for thing in links if thing.kind == FILE}, tuple(held))
        self._note_new_repositories()
        self.notes += dict.fromkeys(sources.notes)

    @property
    def is_empty(self) -> bool:
        return not (self.files.changes or self.files.conflicts or self.files.unsaved or self.moves)

    def _show(self, path: str) -> str:
        return self.sources.archive.workspace.show(path)

    def _note_removed_repositories(self) -> None:
        for call in reversed(self.calls):
            gone = {root: move for root, move in call["repositories"].items() if move["gone"]}
            self.sources.gone.update(gone)
            for path in {move["common_dir"] + "/config" for move in gone.values()} & call["changes"].keys():
                self.sources.configs[path] = call["changes"][path][0]

    def _vanished_roots(self) -> list[str]:
        """The work trees that somebody else has removed since."""
        removed = {path for call in self.calls for path, (_, after) in call["changes"].items() if not after["state"]}
        roots = {root for call in self.calls for root in call["roots"] if not disk.kind(root) and root not in removed}
        self.notes += [f"{self._show(root)} has been removed since, and stays so." for root in sorted(roots)]
        return sorted(roots)

    def _is_wanted(self, thing: Thing, chains: Chains) -> bool:
        if any(disk.within(thing.place, root) for root in self._vanished):
            return False
        if thing.kind == FILE and not self.choice.wants(thing.place):
            return False
        if thing in chains.doubtful and thing.place not in self.choice.only:
            name = f"{thing.kind} {thing.name}".strip() if thing.kind != FILE else self._show(thing.place)
            way = " Take it back with --path." if thing.kind == FILE else ""
            self.notes.append(f"{name} stays: another session was at work when it changed.{way}")
            return False
        return True

    def _plan_repositories(self, links: dict[Thing, list[Link]]) -> list[str]:
        """Add the moves. Returns the git folders whose own files must stay, because HEAD cannot go all the way."""
        first = {root: move for call in reversed(self.calls) for root, move in call["repositories"].items()}
        held, planned = [], set()
        for root, move in sorted(first.items(), key=lambda item: item[1]["git_dir"]):
            if not disk.kind(root + "/.git") and root not in self.sources.gone:
                held.append(move["git_dir"] + "/")
                continue
            repository = RepositoryPlan(root, move, links, self.sources)
            if found := repository.move(owns_refs=move["common_dir"] not in planned):
                expired.mend(self.sources, root, found)
                self.moves[root] = found
            planned.add(move["common_dir"])
            self.notes += dict.fromkeys(repository.notes)
            held += [] if repository.reached_its_commit else [move["git_dir"] + "/"]
        return held

    def _plan_files(self, links: dict[str, list[Link]], held: tuple[str, ...]) -> None:
        if self.choice.only:
            links = {
                path: chain for path, chain in links.items() if "setup" not in {**chain[0].before, **chain[0].after}
            }
        links = {path: chain for path, chain in links.items() if not path.startswith(held)}
        wanted = {id(state): (path, state) for path, chain in links.items() for link in chain for state in link[:2]}
        self.sources.resolve(list(wanted.values()))
        whole = self._plan_databases(links)
        for path in [path for path in links if path not in whole]:
            self.files.add(path, links[path])
        self.files.settle()

    def _plan_databases(self, links: dict[str, list[Link]]) -> set[str]:
        """Add each database whose -wal file changed. Returns the paths that are dealt with."""
        planned: set[str] = set()
        for wal in [path for path in links if path.endswith(WAL)]:
            database = wal[: -len(WAL)]
            own = {link.call["id"] for path in (database, wal) for link in links.get(path, ())}
            chain = wal_databases.links_of(database, [call for call in self.calls if call["id"] in own])
            self.sources.resolve([(database, state) for link in chain for state in (*link.before, *link.after)])
            if len(chain) == len(own) and self.files.add_database(database, chain):
                planned.update((database, wal))
        return planned

    def _note_new_repositories(self) -> None:
        for root in dict.fromkeys(root for call in self.calls for root in call.get("new_repositories", ())):
            if disk.kind(root + "/.git") and self.choice.wants(root):
                self.notes.append(f"The new repository in {self._show(root)} stays. Remove it if it is not wanted.")
