"""Choosing and wording the fix for a command that has just failed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.base.session_notes import NoteKind
from harness.base.store import Store
from harness.clients import MEMORY, Event
from harness.memory.backlog import STATE
from harness.memory.earlier import command_fixed_by
from harness.memory.entries import BY_HAND, Entry
from harness.memory.learn.fixes import remedies_in
from harness.memory.learn.remedy import SOLVED, Remedy
from harness.memory.learn.steps import steps_in
from harness.memory.markup import CLOSING, OPENING, inert
from harness.memory.pages import load

FIXER_TOLD = NoteKind("fixer")  # once is enough for a session, since it does not clear every finding


class Answer(NamedTuple):
    """The greatest is the best: the user's own words, then a fix for this very cause, then the most trusted."""

    is_users: bool
    is_for_cause: bool
    trust: int
    text: str


def offer(event: Event, folder: str, failure: dict[str, Any]) -> None:
    notes = Store(event.workspace.home).record(folder + STATE, notes=(dict, dict)).get("notes", {})
    best = max(_answers(load(folder, warnings=[]), remedies_in(notes.get("fixes", {})), failure), default=None)
    if not best or inert(best.text) in event.notes.of(FIXER_TOLD):
        return
    if not best.is_for_cause:
        event.notes.note(FIXER_TOLD, inert(best.text))
    event.tell(f"{OPENING}\n{inert(best.text)}\n{CLOSING}", MEMORY)


def _answers(entries: list[Entry], remedies: dict[str, Remedy], failure: dict[str, Any]) -> Iterator[Answer]:
    for entry in entries:
        remedy = remedies.get(entry.signature.partition(":")[0])
        step = remedy.step_to_mend(failure) if remedy else None
        has_signature = entry.signature == failure["signature"] != ""
        if entry.source == BY_HAND and (step or has_signature):
            yield Answer(True, True, 0, f"{SOLVED} {entry.text}")
        elif has_signature and command_fixed_by(entry) in [step.text for step in steps_in(failure)]:
            yield Answer(False, True, 0, f"{SOLVED} {entry.text}")
        elif remedy and step and remedy.is_offered:
            yield Answer(False, not remedy.is_fixer, remedy.trust, remedy.advice_for(step))
