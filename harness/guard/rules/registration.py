"""The part of R18 that reads a change to the file in which a client registers or trusts the guard's hooks."""

from __future__ import annotations

import json

from harness.base import disk
from harness.clients.hook_entries import LAUNCHER
from harness.formats.json_edits import TooComplex
from harness.guard.effects.model import UNKNOWN, Delete
from harness.guard.effects.values import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Client
    from harness.guard.effects.model import Write

PLUGIN = "harness@"  # then comes the marketplace


def switches_us_off(client: Client, effect: Write | Delete, path: str) -> str:
    """How the change would keep the guard from running, for a message; empty if it would not."""
    before = disk.read_text(path)
    after = "" if isinstance(effect, Delete) else disk.as_read_back(loaded(effect.content))
    if client.holds_trust(path):
        return f"which holds {client.title}'s trust in the guard" if client.changes_trust(before, after) else ""
    try:
        if client.turns_hooks_off(after) and not client.turns_hooks_off(before):
            return "so that the guard's hooks are turned off"
    except TooComplex:
        return "which can turn the guard's hooks off, and has a value too deeply nested or too long to be checked"
    if LAUNCHER not in before and PLUGIN not in before:
        return ""
    if UNKNOWN in after:
        return "which registers the guard, in a way that cannot be checked (an Edit can be)"
    is_same = _registration(before, client) == _registration(after, client)
    return "" if is_same else "so that the guard is no longer registered as it was"


def _registration(text: str, client: Client) -> object:
    """Our part of a settings file; None if the file is not valid, which voids all of it."""
    try:
        given = json.loads(client.plain_json(text))
        if client.voids_hooks(given):
            return None
        events = {name: _our_groups(groups, client) for name, groups in given.get("hooks", {}).items()}
        plugins = {name: on for name, on in given.get("enabledPlugins", {}).items() if name.startswith(PLUGIN)}
    except (ValueError, AttributeError, TypeError):
        return None
    return {name: groups for name, groups in events.items() if groups}, plugins


def _our_groups(groups: list[object], client: Client) -> object:
    ours = {position: group for position, group in enumerate(groups) if LAUNCHER in json.dumps(group)}
    return ours if client.trusts_hooks_by_position else list(ours.values())
