"""One config file, checked against the schema."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Callable

from harness import __version__
from harness.config import CLIENT_FILES, tiers
from harness.config.schema import CUSTOM, CUSTOM_KEYS, KEYS, RULES, Key
from harness.config.source import Source
from harness.config.spelling import spelled
from harness.formats import toml

TYPE_NAMES = {bool: "true or false", int: "a whole number from 0", str: "text in quotes", list: "a list of texts"}


@dataclass(frozen=True)
class Setting:
    """A valid value, with its `name` as the schema spells it."""

    name: str
    key: Key
    value: Any
    place: toml.Place


class ConfigFile(Source):
    """One config file, checked against the schema.

    `settings` has the valid settings by dotted key, `custom` the valid custom rules by index, `errors` the rest.
    `rule_keys` gives the keys of `[rules]`, which only the guard knows. It is called only if the file names a rule.
    Without it every entry there is unknown, so the file loosens nothing.
    """

    def __init__(self, path: str, label: str, rule_keys: Callable[[], dict[str, Key]] | None = None) -> None:
        super().__init__(path, label)
        self.is_shared = self.is_one_of(CLIENT_FILES)
        self.settings: dict[str, Setting] = {}
        self.custom: dict[int, dict[str, Any]] = {}
        self._rule_keys = rule_keys or dict
        for name, value in self.tables.items():
            self._read_top_level(name, value)
        self._check_version()

    @property
    def values(self) -> dict[str, Any]:
        return {name: setting.value for name, setting in self.settings.items()}

    @cached_property
    def _taken_ids(self) -> set[str]:
        return {"all", *(name.partition(".")[2].lower() for name in self._rule_keys())}

    def _read_top_level(self, given: str, value: Any) -> None:
        tables = dict.fromkeys([*(key.partition(".")[0] for key in KEYS), RULES, CUSTOM])
        name = spelled(given, tables)
        if name == CUSTOM:
            self._read_custom_rules(given, value)
        elif name:
            self._read_table(given, name, value)
        elif not self.is_shared:
            self.reject_unknown((given,), "name", given, tables if isinstance(value, dict) else [*KEYS, CUSTOM])

    def _read_table(self, given: str, name: str, table: Any) -> None:
        if not isinstance(table, dict):
            self.reject((given,), f"must be a table, [{name}]")
            return
        keys = self._rule_keys() if name == RULES else KEYS
        for key, value in table.items():
            if self.is_shared and name == "hooks" and isinstance(value, (list, dict)):
                continue  # a client keeps its own hooks in a table of the same name
            if setting := self._setting((given, key), f"{name}.{key}", value, keys):
                self.settings[setting.name] = setting

    def _setting(self, place: toml.Place, given: str, value: Any, keys: dict[str, Key]) -> Setting | None:
        """The setting for one of `keys`; None, and an error, if it is not valid."""
        names = {**{key.alias: name for name, key in keys.items() if key.alias}, **{name: name for name in keys}}
        name = names.get(spelled(given, names))
        if not name:
            self.reject_unknown(place, "key", given, names)
            return None
        key = keys[name]
        if isinstance(key.default, dict):
            valid_tiers = tiers.checked(self, place, value)
            return None if valid_tiers is None else Setting(name, key, valid_tiers, place)
        return self._plain_setting(place, name, key, value)

    def _plain_setting(self, place: toml.Place, name: str, key: Key, value: Any) -> Setting | None:
        if key.choices and isinstance(value, str):
            value = value.strip().lower()
        if fault := _value_fault(key, value):
            self.reject(place, fault)
            return None
        return Setting(name, key, value, place)

    def _read_custom_rules(self, given: str, entries: Any) -> None:
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            self.reject((given,), f"each rule must start with [[{CUSTOM}]], in double brackets")
            return
        for index, entry in enumerate(entries):
            place = (given, index)
            settings = [self._setting((*place, name), name, value, CUSTOM_KEYS) for name, value in entry.items()]
            if all(settings):
                self._add_custom_rule(place, index, settings)

    def _add_custom_rule(self, place: toml.Place, index: int, settings: list[Any]) -> None:
        rule: dict[str, Any] = {name: key.default for name, key in CUSTOM_KEYS.items()}
        rule.update({setting.name: setting.value for setting in settings})
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", rule["id"]):
            self.reject((*place, "id"), "a rule needs an id of letters, digits, - and _")
        elif rule["id"].lower() in self._taken_ids:
            self.reject((*place, "id"), f"{rule['id']} is taken; choose another id")
        elif not rule["message"]:
            self.reject((*place, "message"), "a rule needs a message that says why")
        elif bool(rule["path"]) == bool(rule["program"] or rule["args"]):
            self.reject(place, "a rule needs either a path, or a program or args")
        elif re.search(r"[\s/]", rule["program"]):
            self.reject((*place, "program"), "must be the program's bare name; its arguments go in args")
        else:
            self.custom[index] = rule
            self._taken_ids.add(rule["id"].lower())

    def _check_version(self) -> None:
        wanted = self.settings.get("harness.version")
        if not wanted or not wanted.value:
            return
        if not re.fullmatch(r"v?\d{1,9}(\.\d{1,9}){0,2}", wanted.value):
            self.reject(wanted.place, f'must be a version, such as "{__version__}"')
        elif _version_numbers(wanted.value) > _version_numbers(__version__):
            self.reject(wanted.place, f"needs release {wanted.value}, and this is {__version__}; upgrade")


def _version_numbers(version: str) -> list[int]:
    return [*map(int, re.findall(r"\d+", version)), 0, 0][:3]


def _value_fault(key: Key, value: Any) -> str:
    """Why the key cannot have this value; empty if it can."""
    if not _has_type_of(key.default, value):
        return f"must be {TYPE_NAMES[type(key.default)]}, such as {json.dumps((key.choices or [key.example])[-1])}"
    if key.choices and value not in key.choices:
        return f"must be one of {', '.join(map(str, key.choices))}, not {json.dumps(str(value)[:40])}"
    items = value if isinstance(value, list) else [value]
    if value != key.default and any(map(_is_unusable_text, items)):
        return "must not have a blank text or a NUL"
    return ""


def _has_type_of(default: object, value: object) -> bool:
    if type(value) is not type(default):
        return False
    if isinstance(value, list):
        return all(isinstance(item, str) for item in value)
    return not isinstance(value, int) or value >= 0


def _is_unusable_text(item: object) -> bool:
    return isinstance(item, str) and ("\0" in item or not item.strip())
