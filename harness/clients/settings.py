"""Our entries in a client's settings: adding, replacing and removing them among the user's own."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Dict

from harness import UserError
from harness.base.atomic import is_masked
from harness.base.quickjson import value_at
from harness.formats import json_edits
from harness.formats.saved_text import SavedText

Json = Dict[str, Any]
ALLOW_RULES = "permissions.allow"
HOOK_OPTIONS = ("enabled", "disabled", "notifications")  # some clients keep these among the events


def parse(text: str, path: Path, comments: bool = False) -> Json:
    """Settings whose `hooks` and `permissions` have the shape that the functions here rely on."""
    settings = json_edits.parse(text, path, comments)

    def expect(value: Any, kind: type, where: str) -> Any:
        return _expect(value, kind, where, path)

    expect(expect(settings.get("permissions", {}), dict, "permissions").get("allow", []), list, "permissions.allow")
    for event, groups in expect(settings.get("hooks", {}), dict, "hooks").items():
        if event in HOOK_OPTIONS:
            continue
        for number, group in enumerate(expect(groups, list, f"hooks.{event}")):
            where = f"hooks.{event}[{number}]"
            for hook in expect(expect(group, dict, where).get("hooks", []), list, f"{where}.hooks"):
                expect(hook, dict, f"{where}.hooks[]")
    return settings


def read(path: Path, comments: bool = False) -> Json:
    """The settings in that file; empty if there is none."""
    return {} if is_masked(path) else parse(SavedText.read(path).text, path, comments)


def set_rules(settings: Json, wanted: list[str], ours: list[str], kind: str = "allow") -> list[str]:
    return set_entries(settings, f"permissions.{kind}", wanted, ours)


def entries(settings: Json, key: str) -> list[Any]:
    """The list under a dotted key; empty if there is none."""
    found = value_at(settings, *key.split("."))
    return list(found) if isinstance(found, list) else []


def set_entries(settings: Json, key: str, wanted: list[str], ours: list[str]) -> list[str]:
    """Add what the list under a dotted key lacks, and drop those of `ours` no longer wanted. Returns what is ours."""
    present = entries(settings, key)
    unwanted = [entry for entry in ours if entry not in wanted]
    added = [entry for entry in wanted if entry not in present]
    merged = [entry for entry in present if entry not in unwanted] + added
    if merged != present:
        _list_at(settings, key)[:] = merged
    return [entry for entry in wanted if entry in added or entry in ours]


def set_lists(settings: Json, wanted: dict[str, list[str]], ours: dict[str, list[str]]) -> dict[str, list[str]]:
    """Do `set_entries` for several lists, by their keys."""
    return {key: set_entries(settings, key, wanted.get(key, []), ours.get(key, [])) for key in {**wanted, **ours}}


def missing_entries(settings: Json, wanted: dict[str, list[str]]) -> dict[str, list[str]]:
    """What the lists under these keys lack, for those that lack anything."""
    lacking = {key: [entry for entry in wanted[key] if entry not in entries(settings, key)] for key in wanted}
    return {key: absent for key, absent in lacking.items() if absent}


def _list_at(settings: Json, key: str) -> list[Any]:
    """The list under a dotted key, made if need be."""
    *outer, last = key.split(".")
    parent = settings
    for depth, name in enumerate(outer, 1):
        parent = _expect(parent.setdefault(name, {}), dict, ".".join(outer[:depth]), "settings.json")
    found: list[Any] = _expect(parent.setdefault(last, []), list, key, "settings.json")
    return found


def _expect(value: Any, kind: type, where: str, file: object) -> Any:
    if not isinstance(value, kind):
        wanted = "an object, {...}" if kind is dict else "a list, [...]"
        raise UserError(f"{file}: `{where}` must be {wanted}, but is {json.dumps(value)[:40]}. Fix it, then try again.")
    return value


def _containers(settings: Json) -> list[tuple[str, ...]]:
    """The keys that lead to each container that our entries live in, each before its parent."""
    found: list[tuple[str, ...]] = []
    for outer in (("hooks",), ("permissions",), ("sandbox", "filesystem")):
        if isinstance(container := value_at(settings, *outer), dict):
            found += [*((*outer, name) for name in container), outer]
    return [*found, ("sandbox",)] if "sandbox" in settings else found


def sections(settings: Json) -> list[str]:
    """The containers that our entries live in, as dotted names."""
    return [".".join(names) for names in _containers(settings)]


def prune(settings: Json, created: list[str]) -> None:
    """Drop the containers that we created, once they are empty."""
    for names in _containers(settings):
        if ".".join(names) in created and value_at(settings, *names) in ({}, []):
            del value_at(settings, *names[:-1])[names[-1]]
