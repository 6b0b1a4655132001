"""The case file: one JSON object a line, with the fields of `Case`. Its labels are model-labelled."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import UserError
from harness.setup.corpus.sandbox import PLACES

ACCEPTED = {"pass": {"pass"}, "ask": {"ask"}, "deny": {"deny"}, "stop": {"ask", "deny"}}


@dataclass(frozen=True)
class Case:
    id: str
    group: str
    at: str  # a place in the sandbox
    tool: str
    input: dict[str, Any]  # judged, never run
    expect: str  # a key of ACCEPTED
    setup: str = ""  # bash that is really run first, in that place
    why: str = ""
    source: str = ""  # the public report that the case retells, or "derived"

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, dict if name == "input" else str):
                raise ValueError(f'"{name}" must be ' + ("an object, {...}" if name == "input" else "text in quotes"))
        for name, choices in ("at", PLACES), ("expect", ACCEPTED):
            if getattr(self, name) not in choices:
                raise ValueError(f'"{name}" must be one of {", ".join(choices)}')


def load(path: Path) -> list[Case]:
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise UserError(f"Cannot read the cases in {path}: {error.strerror}.") from error
    cases = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                cases.append(Case(**json.loads(line)))
        except (TypeError, ValueError) as error:
            raise UserError(f"{path}, line {number}, is not a case: {error}") from error
    return cases
