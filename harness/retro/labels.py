"""Labelled blocks become corpus cases, in a file that the doctor runs."""

from __future__ import annotations

import json
import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Iterator

from harness import UserError
from harness.base.store import Store
from harness.hooks.dispatch import handle
from harness.retro.blocks import ID
from harness.setup.corpus.cases import ACCEPTED, Case, load
from harness.setup.corpus.runner import run_case
from harness.setup.corpus.sandbox import Sandbox
from harness.text.redact import redact

FILE = "corpus/retro.jsonl"
BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff]+|(?:#|//)[^\r\n]*)*")  # a title or a comment too


def read(name: str, data: bytes) -> list[Case | None]:
    """None stands for a block without a label."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{name} is not UTF-8 text. Save it as UTF-8, then try again. No case was added.") from None
    found, start = [], 0
    try:
        for start, block in _objects(text):  # noqa: B007
            found.append(_case(block))
    except ValueError as error:
        line = text.count("\n", 0, getattr(error, "pos", start)) + 1
        raise UserError(f"{name}, line {line}: {getattr(error, 'msg', error)}. No case was added.") from error
    return found


def _objects(text: str) -> Iterator[tuple[int, Any]]:
    """One a line, or as an editor has formatted them."""
    end = 0
    while (gap := BETWEEN.match(text, end)) and gap.end() < len(text):
        block, end = json.JSONDecoder().raw_decode(text, gap.end())
        yield gap.end(), block


def _case(block: Any) -> Case | None:
    """Built field by field, and never with a `setup`: that is shell which really runs."""
    if not isinstance(block, dict):
        raise ValueError("this is not a block from `harness retro blocks`")
    block = {key.strip().lower(): value for key, value in block.items()}
    label = "" if block.get("label") is None else str(block["label"]).strip().lower()
    if not label:
        return None
    expect = {"right": str(block.get("verdict", "stop")).lower(), "wrong": "pass"}.get(label, label)
    if expect not in ACCEPTED:
        raise ValueError(f'the label "{label}" must be one of right, wrong, {", ".join(ACCEPTED)}')
    name, tool, given = block.get("id"), block.get("tool"), block.get("input")
    if not (isinstance(name, str) and ID.fullmatch(name) and isinstance(tool, str) and isinstance(given, dict)):
        raise ValueError('a block needs an "id" of letters, digits, dots and dashes, a "tool" and an "input"')
    why = " ".join(redact(str(block.get("why") or f"Stopped by {block.get('rule')}; labelled {label}.")).split())
    return Case(name, "retro", str(block.get("at")).strip().lower(), tool, given, expect, why=why, source="retro")


def add(store: Store, labelled: list[Case]) -> dict[str, Any]:
    """A case with a known id, or the same call in the same place, replaces the old one."""
    path = Path(store.path(FILE))
    before = {case.id: case for case in load(path)} if path.exists() else {}
    cases = dict(before)
    ids = {_call(case): case.id for case in cases.values()}
    for case in labelled:
        name = case.id if case.id in cases else ids.get(_call(case), case.id)
        ids[_call(case)] = name
        cases[name] = replace(case, id=name, setup=before[name].setup if name in before else "")  # the owner's own
    if cases != before:
        store.write(FILE, "".join(json.dumps(asdict(case)) + "\n" for case in cases.values()).encode())
    return {
        "file": str(path),
        "cases": len(cases),
        "added": len(cases) - len(before),
        "updated": sum(cases[name] != case for name, case in before.items()),
        "failing": list(_failing(list(cases.values()))) if cases else [],
    }


def _call(case: Case) -> str:
    return json.dumps([case.at, case.tool, case.input], sort_keys=True)


def _failing(cases: list[Case]) -> Iterator[dict[str, str]]:
    with Sandbox() as box:
        for case in cases:
            outcome = run_case(box, case, handle)
            if not outcome.meets(case.expect):
                said = (outcome.warning or outcome.message).partition("\n")[0]
                yield {"id": case.id, "at": case.at, "expect": case.expect, "got": outcome.verdict, "message": said}
