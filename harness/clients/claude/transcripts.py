"""Where Claude Code keeps its transcripts."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from typing import Iterable, Iterator

from harness.base import disk
from harness.clients.claude import transcript_items
from harness.clients.model import Client
from harness.clients.transcript_model import Item, Start, Transcripts
from harness.clients.transcript_search import files_below, files_in
from harness.workspace import Workspace

SLUG_LIMIT = 200


def slug(folder: str) -> str:
    """The start of the client's name for a folder. It counts UTF-16 units, as JavaScript does."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", folder)[:SLUG_LIMIT]


class ClaudeTranscripts(Transcripts):
    def __init__(self, client: Client) -> None:
        self.client = client

    def files(self, workspace: Workspace, trees: list[str], with_archived: bool = True) -> list[str]:
        """From the installed kit's folder, and from the one that the environment names."""
        starts, client = tuple(map(slug, trees)), self.client
        named = client.named_folder(workspace.env, "~")
        return [
            path
            for home in {client.folder(workspace), workspace.expand(named, trees[-1])}
            for name in disk.entries(home + "/projects")
            if name.startswith(starts)
            for path in files_in(f"{home}/projects/{name}")
        ]

    def start(self, workspace: Workspace, path: str) -> Start:
        with suppress(OSError), open(path, "rb") as file:
            records = transcript_items.records(file, Counter())
            return Start(next((str(record["cwd"]) for record in records if record.get("cwd")), ""))
        return Start()

    def items(self, lines: Iterable[bytes], skipped: Counter[str], with_hooks: bool) -> Iterator[Item]:
        return transcript_items.items(lines, skipped, with_hooks)

    def subagent_files(self, path: str) -> list[str]:
        return sorted(files_below(path.rpartition(".")[0] + "/subagents"))
