"""Reading the file in which the user has labelled the blocks of `harness retro blocks`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from harness import UserError
from harness.base.disk import BOM
from harness.formats.saved_text import SavedText
from harness.retro.blocks import ID

Case = TypeVar("Case")
VERDICTS = ("pass", "ask", "deny", "stop")
# A title or a comment too, and the BOM of a second file that was joined on.
BETWEEN = re.compile(rf"(?:[\s,\[\]{BOM}]+|(?:#|//)[^\r\n]*)*")


class Labelled(NamedTuple):
    """A block with the verdict that its label expects. It has no `setup`: that is shell which really runs."""

    id: str
    at: str
    tool: str
    input: dict[str, Any]
    expect: str
    why: str


def read(name: str, data: bytes, case_of: Callable[[Labelled], Case]) -> list[Case | None]:
    """The case for each block, or None for one without a label. `case_of` refuses a block with a ValueError."""
    text = SavedText(data, name).text
    found, start = [], 0
    try:
        for start, block in _objects(text):  # noqa: B007
            labelled = _labelled(block)
            found.append(case_of(labelled) if labelled else None)
    except ValueError as error:
        line = text.count("\n", 0, getattr(error, "pos", start)) + 1
        raise UserError(f"{name}, line {line}: {getattr(error, 'msg', error)}. No case was added.") from error
    return found


def _objects(text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value and where it starts: one a line, or as an editor has formatted them."""
    end = 0
    while (gap := BETWEEN.match(text, end)) and gap.end() < len(text):
        block, end = json.JSONDecoder().raw_decode(text, gap.end())
        yield gap.end(), block


def _labelled(block: Any) -> Labelled | None:
    if not isinstance(block, dict):
        raise ValueError("this is not a block from `harness retro blocks`")
    block = {key.strip().lower(): value for key, value in block.items()}
    label = "" if block.get("label") is None else str(block["label"]).strip().lower()
    if not label:
        return None
    expect = _expected(label, str(block.get("verdict", "stop")).lower())
    name, tool, given = block.get("id"), block.get("tool"), block.get("input")
    if not (isinstance(name, str) and ID.fullmatch(name) and isinstance(tool, str) and isinstance(given, dict)):
        raise ValueError('a block needs an "id" of letters, digits, dots and dashes, a "tool" and an "input"')
    why = str(block.get("why") or f"Stopped by {block.get('rule')}; labelled {label}.")
    return Labelled(name, str(block.get("at")).strip().lower(), tool, given, expect, why)


def _expected(label: str, verdict: str) -> str:
    expect = {"right": verdict, "wrong": "pass"}.get(label, label)
    if expect not in VERDICTS:
        raise ValueError(f'the label "{label}" must be one of right, wrong, {", ".join(VERDICTS)}')
    return expect
