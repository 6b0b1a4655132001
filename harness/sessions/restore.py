"""Restoring a save: what has changed since, and its whole conversation as a readable file."""

from __future__ import annotations

import gzip
import json
import zlib
from contextlib import suppress
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.base.draft import Draft
from harness.sessions import own_session
from harness.sessions.offers import unfinished
from harness.sessions.save import caught_up
from harness.sessions.save_store import PACKED, PLAIN, RESTORED, Save, SaveStore
from harness.sessions.tree import changes_since
from harness.sessions.wording import handover
from harness.text.inert import inert
from harness.workspace import Workspace

READABLE = "conversation.md"


class Restored(NamedTuple):
    save: Save
    changes: list[str]
    conversation: str | None  # the file that has it

    def in_words(self, cli: str) -> str:
        changes = [inert(change, 3000) for change in self.changes] or ["Nothing has changed."]
        lines = [handover(self.save, cli), "\n## Since this save", *changes]
        if self.conversation:
            lines.append(f"\nThe conversation is in {self.conversation}")
        return "\n".join(lines)


def restore(saves: SaveStore, save: Save, full: bool) -> Restored:
    """With `full`, the conversation is also written out."""
    save = caught_up(saves, save)
    restored = Restored(save, changes_since(saves, save), _write_out(saves, save) if full else None)
    with suppress(OSError):  # it only ends the offer
        saves.store.write(saves.path(save, RESTORED), b"")
    return restored


def restore_latest(workspace: Workspace, root: str) -> str:
    saves = SaveStore(workspace, root)
    save = unfinished(saves, own_session(workspace))
    return restore(saves, save, full=False).in_words(workspace.cli) if save else ""


def restore_for_goal(workspace: Workspace, root: str, branch: str, since: float, first_session: str) -> str:
    """The hand-over of the last other session on a goal's branch, even one that was restored before. May be empty.

    The session that started the goal may have been killed with its only save made before it had the branch.
    """
    saves, asking = SaveStore(workspace, root), own_session(workspace)
    others = [save for save in saves.listed() if save.subject and not (asking and save.session == asking)]
    found = [save for save in others if save.branch == branch and save.time >= since]
    found += [save for save in others if first_session and save.session == first_session][:1]
    return restore(saves, found[0], full=False).in_words(workspace.cli) if found else ""


def _write_out(saves: SaveStore, save: Save) -> str:
    """Write the readable file into the save's folder, with which it goes, and give its path."""
    is_plain = disk.kind(saves.path(save, PLAIN))
    source, target = saves.path(save, PLAIN if is_plain else PACKED), saves.path(save, READABLE)
    try:
        with Draft(saves.path(save)) as draft, open(source, "rb") if is_plain else gzip.open(source) as lines:
            with open(draft.descriptor, "w", encoding="utf-8", closefd=False) as out:
                out.writelines(_section(json.loads(line)) for line in lines)
            draft.commit(target)
    except (EOFError, ValueError, KeyError, TypeError, zlib.error, gzip.BadGzipFile, FileNotFoundError) as error:
        raise UserError(f"{source} is damaged or missing. Without --full you still get the hand-over.") from error
    return target


def _section(entry: dict[str, str]) -> str:
    if entry["type"] != "call":
        return f"## {entry['type'].title()}\n\n{entry['text']}\n\n"
    # Indented, so that no output can pass for a turn of the user's.
    given, result = (entry[key].replace("\n", "\n    ") for key in ("text", "result"))
    return f"### {entry['tool']} ({entry['outcome']})\n\n    {given}\n\nResult:\n\n    {result}\n\n"
