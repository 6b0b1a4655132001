"""What Codex is told besides, and whether the user has trusted our hooks. The trust is only ever read."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
from pathlib import Path

from harness import UserError
from harness.base.atomic import read_as_saved
from harness.clients import settings
from harness.clients.settings import Json
from harness.config import codex as config
from harness.formats.toml import Table, TomlError
from harness.setup.install.places import Places
from harness.setup.install.registration import read_settings

PROFILE_SUFFIX = ".config.toml"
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


def read_config(path: Path) -> Table:
    try:
        return config.parse(read_as_saved(path))
    except TomlError as error:
        raise UserError(f"{path}, line {error.line}: {error}. Codex does not start until that is put right.") from None


def user_config(places: Places) -> Table:
    return read_config(places.config / "config.toml")


def profiles_without_hooks(places: Places) -> list[str]:
    """The names for which `codex --profile NAME` turns hooks off. Older releases keep profiles in config.toml."""
    user = user_config(places)
    profiles = {name: config.table(user, "profiles", name) for name in config.table(user, "profiles")}
    for path in places.config.glob("*" + PROFILE_SUFFIX):
        profiles[path.name[: -len(PROFILE_SUFFIX)]] = read_config(path)
    return sorted(name for name, profile in profiles.items() if not config.hooks_are_on(user, profile))


def untrusted(places: Places) -> list[str]:
    """The events at which Codex will skip our hook, because it is not trusted or is disabled."""
    states = config.table(user_config(places), "hooks", "state")
    paths = str(places.settings), os.path.join(os.path.realpath(places.config), places.settings.name)
    skipped = []
    for event, groups in read_settings(places.settings).get("hooks", {}).items():
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for number, group in enumerate(groups):
            for position, hook in enumerate(group.get("hooks", [])):
                saved = [config.table(states, f"{path}:{name}:{number}:{position}") for path in paths]
                if settings.is_ours(hook) and not _is_trusted(saved, _trust_hash(name, group, hook)):
                    skipped.append(event)
    return skipped


def _is_trusted(states: list[Table], trust_hash: str) -> bool:
    is_disabled = any(state.get("enabled") is False for state in states)
    return not is_disabled and any(state.get("trusted_hash") == trust_hash for state in states)


def _trust_hash(event: str, group: Json, hook: Json) -> str:
    matcher = {"matcher": group["matcher"]} if "matcher" in group else {}
    identity = {"event_name": event, **matcher, "hooks": [{"timeout": 600, "async": False, **hook}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
