"""The local rules. Each has `learn(events, notes)`, and keeps in `notes` what it needs from one run to the next."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple


class Lesson(NamedTuple):
    topic: str
    text: str
    time: float
    source: str
    weight: int
    subject: str = ""  # of two lessons on one subject, the later stands
    needs: Sequence[Sequence[str]] = ()  # each a path, and a word that the file must hold
    branch: str = ""
    signature: str = ""


def keep_latest(notes: dict[str, Any], count: int) -> None:
    for key in list(notes)[:-count]:
        del notes[key]
