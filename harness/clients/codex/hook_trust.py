"""Whether Codex will run our hooks: its switch for all hooks, and the user's trust in each. Both are only ever read."""

from __future__ import annotations

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Iterator

from harness import UserError
from harness.base.quickjson import table
from harness.clients import settings
from harness.clients.checkup import FAIL, WARN, Finding
from harness.clients.codex.config_file import hooks_are_on, parse
from harness.clients.hook_entries import is_ours
from harness.clients.installing import Places
from harness.clients.settings import Json
from harness.formats.saved_text import SavedText
from harness.formats.toml import Table, TomlError

PROFILE_SUFFIX = ".config.toml"


def blockers(places: Places) -> Iterator[Finding]:
    """Report the settings of the user's under which Codex runs no hook at all."""
    user, profiles = _user_config(places), _profiles_without_hooks(places)
    fix = "Remove `hooks = false` (or `codex_hooks = false`) from its `features`."
    if not hooks_are_on(user):
        yield Finding(FAIL, "Codex", f"`features.hooks` in {places.config}/config.toml keeps the guard off", fix)
    elif user.get("profile") in profiles:
        yield Finding(FAIL, "Codex", f"the default profile, {user['profile']}, keeps the guard off", fix)
    elif profiles:
        yield Finding(WARN, "Codex", f"the guard is off under the profile {', '.join(profiles)}", fix)


def project_switch(places: Places, root: Path) -> Iterator[Finding]:
    """Report a project whose own config turns hooks off. Codex reads that only in a project that the user trusts."""
    path, user = root / ".codex/config.toml", _user_config(places)
    if hooks_are_on(user) and not hooks_are_on(user, _read_config(path)):
        if table(user, "projects", str(root)).get("trust_level") == "trusted":
            yield Finding(FAIL, "Codex", f"`features.hooks` in {path} keeps the guard off here", "Remove it.")
        else:
            yield Finding(WARN, "Codex", f"`features.hooks` in {path} turns the guard off once trusted", "Remove it.")


def untrusted(places: Places) -> list[str]:
    """The events at which Codex will skip our hook, because it is not trusted or is disabled."""
    states = table(_user_config(places), "hooks", "state")
    paths = str(places.settings), os.path.join(os.path.realpath(places.config), places.settings.name)
    skipped = []
    for event, groups in settings.read(places.settings).get("hooks", {}).items():
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for number, group in enumerate(groups):
            for position, hook in enumerate(group.get("hooks", [])):
                saved = [table(states, f"{path}:{name}:{number}:{position}") for path in paths]
                if is_ours(hook) and not _is_trusted(saved, _trust_hash(name, group, hook)):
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


def _profiles_without_hooks(places: Places) -> list[str]:
    """The names for which `codex --profile NAME` turns hooks off. Older releases keep profiles in config.toml."""
    user = _user_config(places)
    profiles = {name: table(user, "profiles", name) for name in table(user, "profiles")}
    for path in places.config.glob("*" + PROFILE_SUFFIX):
        profiles[path.name[: -len(PROFILE_SUFFIX)]] = _read_config(path)
    return sorted(name for name, profile in profiles.items() if not hooks_are_on(user, profile))


def _user_config(places: Places) -> Table:
    return _read_config(places.config / "config.toml")


def _read_config(path: Path) -> Table:
    try:
        return parse(SavedText.read(path).text)
    except TomlError as error:
        raise UserError(f"{path}, line {error.line}: {error}. Codex does not start until that is put right.") from None
