"""The user's own cases, made from the blocks that they labelled, in a file that the doctor runs."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from harness.base.store import Store
from harness.retro.labels import Labelled
from harness.setup.corpus.cases import Case, load

FILE = "corpus/retro.jsonl"


class Merged(NamedTuple):
    cases: list[Case]  # all that the file now has
    added: int
    updated: int


def case_of(block: Labelled) -> Case:
    return Case(block.id, "retro", block.at, block.tool, block.input, block.expect, why=block.why, source="retro")


def add(store: Store, new: list[Case]) -> Merged:
    """Add cases to the file. One with a known id, or the same call in the same place, replaces the old one."""
    path = Path(store.path(FILE))
    before = {case.id: case for case in load(path)} if path.exists() else {}
    cases = _merged(before, new)
    if cases != before:
        store.write(FILE, "".join(json.dumps(asdict(case)) + "\n" for case in cases.values()).encode())
    updated = sum(cases[name] != case for name, case in before.items())
    return Merged(list(cases.values()), len(cases) - len(before), updated)


def _merged(before: dict[str, Case], new: list[Case]) -> dict[str, Case]:
    cases = dict(before)
    ids = {_call(case): case.id for case in cases.values()}
    for case in new:
        name = case.id if case.id in cases else ids.get(_call(case), case.id)
        ids[_call(case)] = name
        cases[name] = replace(case, id=name, setup=before[name].setup if name in before else "")  # the owner's own
    return cases


def _call(case: Case) -> str:
    return json.dumps([case.at, case.tool, case.input], sort_keys=True)
