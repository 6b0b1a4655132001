"""What the readers of different clients' transcripts share: records from lines, and calls in the common spelling."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from typing import Callable, Iterable, Iterator

from harness.base import disk
from harness.clients.event import is_folder_name
from harness.clients.model import OTHER_SHAPE
from harness.clients.transcript_model import FILE_CREATED, Call, Item, Origin, Prompt, Record, Start
from harness.clients.user_words import NOT_THE_USER
from harness.formats import patches
from harness.workspace import Workspace

FOLDER_FIELDS = ("cwd", "working_directory")


def items_in(lines: Iterable[bytes], take: Callable[[Record], Iterable[Item]], skipped: Counter[str]) -> Iterator[Item]:
    """What `take` makes of each line's record. A line that is cut short, or of another shape, is counted as bad."""
    for line in lines:
        if text := disk.decode(line, "replace").strip():
            try:
                yield from take(json.loads(text))
            except OTHER_SHAPE:
                skipped["bad"] += 1


def first_line_of(lines: Iterable[bytes]) -> bytes:
    """The first that is not blank, and no more is read. Empty if there is none."""
    return next(filter(bytes.strip, lines), b"")


def has_own_field(line: bytes, pattern: bytes) -> bool:
    """Whether the line's record opens with such a field, before any object inside it."""
    return bool(re.match(rb"[^{]*\{[^{]*" + pattern, line[:300]))


def started_in(workspace: Workspace, folder: str, is_subagent: bool = False) -> Start:
    """The start of a session whose transcript gives that folder."""
    return Start(workspace.real(folder) if is_folder_name(folder) else "", is_subagent)


def typed(at: Origin, text: str, prompt_id: str) -> list[Prompt]:
    """The prompt, if the user wrote it."""
    text = text.strip()
    is_users = text and not at.in_subagent and not text.startswith(NOT_THE_USER)
    return [Prompt(at, "typed", text, prompt_id)] if is_users else []


def settled(call: Call, made_file: bool = False) -> list[Call]:
    """The call with its own folder and an absolute path. A patch becomes a call for each of its files."""
    if call.tool == "apply_patch":
        return _of_patch(call)
    if call.is_shell and (folder := next(filter(None, map(call.input.get, FOLDER_FIELDS)), "")):
        given = {name: value for name, value in call.input.items() if name not in FOLDER_FIELDS}
        return [call._replace(at=call.at._replace(cwd=_absolute(call, folder)), input=given)]
    if call.path:
        call = call._replace(input={**call.input, "file_path": _absolute(call, call.path)})
    return [call._replace(result=FILE_CREATED) if made_file and call.outcome == "ok" else call]


def _absolute(call: Call, path: str) -> str:
    return path if path.startswith("~") else os.path.normpath(os.path.join(call.at.cwd, path))


def _of_patch(patch: Call) -> list[Call]:
    """One that did not apply stays one call, so that its failure counts once."""
    calls = []
    for number, file in enumerate(patches.read_envelope(patch.command)):
        is_new = file.action == patches.ADD
        texts = {"content": file.new_text} if is_new else {"old_string": file.old_text, "new_string": file.new_text}
        given = {"file_path": file.moved_to or file.name, **texts}
        call = patch._replace(id=part_id(patch.id, number), tool="Write" if is_new else "Edit", input=given)
        calls += settled(call, is_new)
    return calls if patch.outcome == "ok" else calls[:1]


def part_id(call_id: str, number: int) -> str:
    """The id of one file's share in a call that changed several."""
    return f"{call_id}/{number}" if number else call_id
