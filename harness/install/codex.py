"""What Codex is told besides, and whether the user has trusted our hooks. The trust is only ever read."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex

from harness.clients import settings
from harness.clients.settings import Json
from harness.files import read_as_saved
from harness.install.places import Places
from harness.install.registration import read_settings

HOW_TO_TRUST = "Start `codex`, type /hooks and trust the harness hooks. Until then Codex skips them in silence."
NOTES = """
## In Codex

- If `harness` is not on PATH, it is `{cli}`.
- The sandbox keeps `.git` and `~/.harness` read-only. Run a command that writes there (`git switch -c`, `git commit`,
  `harness undo`, `harness session save`) with escalated permissions, or ask the user to run it.
- A call that needs the user's approval is BLOCKED. Give them the `harness allow` line from the message, and wait.
"""


def notes(places: Places) -> str:
    return NOTES.format(cli=shlex.quote(str(places.cli)))


def untrusted(places: Places) -> list[str]:
    """The events at which Codex will skip our hook."""
    tables = re.split(r"(?m)^\s*\[(?=[\w\s]+[.\]])", read_as_saved(places.config / "config.toml").lstrip("\ufeff"))
    tables = [re.sub(r"(?m)^\s*#.*", "", table) for table in tables]
    is_off = any(re.match(r"features\s*]", each) and _is_false("(?:codex_)?hooks", each) for each in tables)
    paths = {str(places.settings), os.path.join(os.path.realpath(places.config), places.settings.name)}
    skipped = []
    for event, groups in read_settings(places.settings).get("hooks", {}).items():
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for number, group in enumerate(groups):
            for position, hook in enumerate(group.get("hooks", [])):
                keys = [json.dumps(f"{path}:{name}:{number}:{position}", ensure_ascii=False)[1:-1] for path in paths]
                state = next((table for table in tables if any(key in table for key in keys)), "")
                if settings.is_ours(hook) and (
                    is_off or _trust_hash(name, group, hook) not in state or _is_false("enabled", state)
                ):
                    skipped.append(event)
    return skipped


def _is_false(key: str, table: str) -> bool:
    return bool(re.search(rf"(?m)^\s*{key}\s*=\s*false\b", table))


def _trust_hash(event: str, group: Json, hook: Json) -> str:
    matcher = {"matcher": group["matcher"]} if "matcher" in group else {}
    identity = {"event_name": event, **matcher, "hooks": [{"timeout": 600, "async": False, **hook}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
