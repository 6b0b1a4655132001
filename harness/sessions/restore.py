"""Restoring a save: what has changed since, and its whole conversation as a readable file."""

from __future__ import annotations

import gzip
import json
import os
import zlib
from contextlib import suppress
from pathlib import Path

from harness import UserError
from harness.base import disk
from harness.sessions.save_store import PACKED, PLAIN, RESTORED, Save, SaveStore
from harness.sessions.tree import changes_since

READABLE = "conversation.md"


def restore(shelf: SaveStore, save: Save, full: bool) -> tuple[list[str], str | None]:
    """What has changed since the save and, with `full`, the file that has the conversation."""
    changes, file = changes_since(shelf, save), _write_out(shelf, save) if full else None
    with suppress(OSError):  # it only ends the offer
        shelf.store.write(shelf.path(save, RESTORED), b"")
    return changes, file


def _write_out(shelf: SaveStore, save: Save) -> str:
    """The file's path. It lies in the save's folder, and goes with it."""
    is_plain = disk.kind(shelf.path(save, PLAIN))
    source, target = shelf.path(save, PLAIN if is_plain else PACKED), shelf.path(save, READABLE)
    draft = f"{target}.{os.getpid()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as out:
            with open(source, "rb") if is_plain else gzip.open(source) as lines:
                out.writelines(_section(json.loads(line)) for line in lines)
        os.replace(draft, target)
    except (EOFError, ValueError, KeyError, TypeError, zlib.error, gzip.BadGzipFile, FileNotFoundError) as error:
        raise UserError(f"{source} is damaged or missing. Without --full you still get the hand-over.") from error
    finally:
        Path(draft).unlink(missing_ok=True)
    return target


def _section(entry: dict[str, str]) -> str:
    if entry["type"] != "call":
        return f"## {entry['type'].title()}\n\n{entry['text']}\n\n"
    # Indented, so that no output can pass for a turn of the user's.
    given, result = (entry[key].replace("\n", "\n    ") for key in ("text", "result"))
    return f"### {entry['tool']} ({entry['outcome']})\n\n    {given}\n\nResult:\n\n    {result}\n\n"
