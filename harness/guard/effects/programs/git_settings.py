"""The value that a git setting will have for one command, by the rules of git-config(1)."""

from __future__ import annotations

from harness.guard.effects.programs.git import checkout_of, given_settings
from harness.workspace.repository import setting_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "": False}


def setting_values(call: Invocation, key: str) -> list[str]:
    """All of a key's values, weakest first: from the config files as the call leaves them, then the command's own."""
    key, checkout = setting_key(key), checkout_of(call)
    stored = call.shell.git.settings.get((checkout.root if checkout else "", key))
    if stored is None:
        stored = checkout.repository.settings().get(key, []) if checkout and checkout.repository else []
    return stored + [value for name, value in given_settings(call) if name == key]


def setting(call: Invocation, key: str, default: str = "") -> str:
    return (setting_values(call, key) or [default])[-1]


def switch(call: Invocation, key: str, default: bool = False) -> bool | None:
    """A setting that is on or off; None if its value is not known, or is one that git refuses."""
    return boolean(setting(call, key, str(default)))


def boolean(value: str) -> bool | None:
    """What git makes of a value, in any case: one of its words, or a number, which may have a unit. Else None."""
    value = value.lower()
    if value in BOOLEANS:
        return BOOLEANS[value]
    try:
        return int(value.rstrip("kmg"), 16 if "x" in value else 10) != 0
    except ValueError:
        return None


def remember_setting(call: Invocation, key: str, values: list[str]) -> None:
    """Note a change to git's config, for later commands of the call."""
    checkout = checkout_of(call)
    call.shell.git.settings[checkout.root if checkout else "", setting_key(key)] = values
