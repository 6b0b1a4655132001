"""Restoring a save: what has changed since, and its whole conversation as a readable file."""

from __future__ import annotations

import gzip
import json
import zlib
from contextlib import suppress

from harness import UserError
from harness.base import disk
from harness.base.draft import Draft
from harness.sessions.save_store import PACKED, PLAIN, RESTORED, Save, SaveStore
from harness.sessions.tree import changes_since

READABLE = "conversation.md"


def restore(saves: SaveStore, save: Save, full: bool) -> tuple[list[str], str | None]:
    """What has changed since the save and, with `full`, the file that has the conversation."""
    changes, file = changes_since(saves, save), _write_out(saves, save) if full else None
    with suppress(OSError):  # it only ends the offer
        saves.store.write(saves.path(save, RESTORED), b"")
    return changes, file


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
