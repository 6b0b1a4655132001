"""The keys by which a settings file of Copilot CLI or VS Code turns our hooks off."""

from __future__ import annotations

from harness.clients.settings import Json
from harness.formats import json_edits

ALL_OFF, SOME_OFF = "disableAllHooks", "disabledHooks"
USE_HOOKS, LOCATIONS = "chat.useHooks", "chat.hookFilesLocations"


def settings_in(text: str, name: object = "the file") -> Json:
    """The settings that a file holds; none if it is not valid. VS Code takes comments and trailing commas."""
    return json_edits.object_in(text, name, trailing_commas=True)


def has_switch(text: str) -> bool:
    """Whether a settings file with this text may turn our hooks off."""
    current = settings_in(text)
    return bool(current.get(ALL_OFF) is True or current.get(SOME_OFF) or vs_code_switches(current))


def vs_code_switches(current: Json) -> list[str]:
    """The keys in VS Code's settings that keep it from running the hooks in Copilot CLI's folder."""
    keys = [USE_HOOKS] if current.get(USE_HOOKS) is False else []
    locations = current.get(LOCATIONS)
    if isinstance(locations, dict) and any(".copilot/hooks" in path and not on for path, on in locations.items()):
        keys.append(LOCATIONS)
    return keys
