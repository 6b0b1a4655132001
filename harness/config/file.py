"""One config file, read and checked against the schema."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from harness import __version__
from harness.base import disk
from harness.config import PROJECT_FILES, tiers
from harness.config.schema import CUSTOM, CUSTOM_KEYS, KEYS, RULE_VERDICT, SETTINGS_TABLES, Key
from harness.formats import toml

MAX_BYTES = 1 << 20
MAX_ERRORS = 50  # that are spelled out
TYPE_NAMES = {bool: "true or false", int: "a whole number from 0", str: "text in quotes", list: "a list of texts"}


def builtin_verdicts() -> dict[str, str]:
    from harness.guard.rules import rules_for

    return {rule.id: rule.verdict for rule in rules_for()}


def spelled(name: str, known: Iterable[str]) -> str:
    """The known name that `name` is in any letter case; empty if there is none."""
    return next((each for each in known if each.lower() == name.lower()), "")


def suggestion(name: str, known: Iterable[str]) -> str:
    names = {each.lower(): each for each in known}
    last = name.lower().rpartition(".")[2]
    close = [each for each in names if each.rpartition(".")[2] == last]  # the right key in the wrong table
    close = difflib.get_close_matches(name.lower(), names, 1, 0.9) or close  # but a slip of one letter is likelier
    close = difflib.get_close_matches(name.lower(), close or list(names), 1, 0 if close else 0.5)
    return f"did you mean {names[close[0]]}?" if close else f"the choices are {', '.join(names.values())}"


class ConfigFile:
    """`values` has the valid settings by dotted key, `custom` the valid custom rules by index, `errors` the rest."""

    def __init__(self, path: str, label: str) -> None:
        self.path = path
        self.label = label
        self.is_shared = path.endswith(tuple("/" + name for name in PROJECT_FILES[1:]))
        self.data = b""
        self.text = ""
        self.values: dict[str, Any] = {}
        self.places: dict[str, toml.Place] = {}
        self.custom: dict[int, dict[str, Any]] = {}
        self.errors: list[str] = []
        self.faults = 0
        for name, value in self._parse().items():
            self._table(name, value)
        self._check_version()

    def about(self, place: toml.Place, cause: str) -> str:
        """A sentence that names the file, the line and the key."""
        line = next((self._lines[place[:end]] for end in range(len(place), 0, -1) if place[:end] in self._lines), 0)
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
        return f"{self.label}{f', line {line}' if line else ''}: {key[:80]}: {cause}"

    def reject(self, place: toml.Place, cause: str) -> None:
        self.faults += 1
        if self.faults <= MAX_ERRORS:
            self.errors.append(self.about(place, cause))
        elif self.faults == MAX_ERRORS + 1:
            self.errors.append(f"{self.label}: there are more errors; fix these first")

    def unknown(self, place: toml.Place, what: str, name: str, known: Iterable[str]) -> None:
        self.reject(place, f"unknown {what}; {suggestion(name[:80], known) if self.faults < MAX_ERRORS else ''}")

    @cached_property
    def _taken_ids(self) -> set[str]:
        return {"all", *map(str.lower, builtin_verdicts())}

    @cached_property
    def _lines(self) -> dict[toml.Place, int]:
        return toml.key_lines(self.text)

    def _parse(self) -> toml.Table:
        try:
            if disk.kind(self.path, follow=True) != disk.FILE or Path(self.path).stat().st_size > MAX_BYTES:
                raise OSError(0, "it is not a plain file of at most 1 MB")
            self.data = Path(self.path).read_bytes()
            self.text = self.data.decode("utf-8-sig")
            if self.path.endswith("/.codex/config.toml"):
                return toml.LaterReader(self.text).read()
            if not self.path.endswith("/settings.json"):
                return toml.loads(self.text)
            has_ours = any(name.lower() in self.text.lower() for name in SETTINGS_TABLES)
            settings = json.loads(self.text) if has_ours else {}
            tables = settings.items() if isinstance(settings, dict) else ()
            return {name: table for name, table in tables if spelled(name, SETTINGS_TABLES)}
        except OSError as error:
            cause = f": cannot be read: {error.strerror}"
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            cause = f", line {line}: this is not UTF-8 text; save the file as UTF-8"
        except toml.TomlError as error:
            cause = f", line {error.line}: not valid TOML: {error}"
        except json.JSONDecodeError as error:
            cause = f", line {error.lineno}: not valid JSON: {error.msg}"
        except (RecursionError, ValueError):
            cause = ": a value is too deeply nested or too long"
        self.errors.append(self.label + cause)
        return {}

    def _table(self, given: str, table: Any) -> None:
        tables = dict.fromkeys([*(key.partition(".")[0] for key in KEYS), "rules", CUSTOM])
        name = spelled(given, tables)
        if not name:
            if not self.is_shared:
                known = tables if isinstance(table, dict) else [*KEYS, CUSTOM]
                self.unknown((given,), "name", given, known)
        elif name == CUSTOM and isinstance(table, list) and all(isinstance(entry, dict) for entry in table):
            for index, entry in enumerate(table):
                self._custom_rule((given, index), index, entry)
        elif name == CUSTOM:
            self.reject((given,), f"each rule must start with [[{CUSTOM}]], in double brackets")
        elif not isinstance(table, dict):
            self.reject((given,), f"must be a table, [{name}]")
        else:
            keys = {f"rules.{rule}": RULE_VERDICT for rule in builtin_verdicts()} if name == "rules" else KEYS
            for key, value in table.items():
                if self.is_shared and name == "hooks" and isinstance(value, (list, dict)):
                    continue  # Codex keeps its own hooks in a table of the same name
                for full, checked in self._setting((given, key), f"{name}.{key}", value, keys).items():
                    self.values[full], self.places[full] = checked, (given, key)

    def _setting(self, place: toml.Place, given: str, value: Any, keys: dict[str, Key]) -> dict[str, Any]:
        """The setting as the schema spells it; nothing if it is not valid."""
        name = spelled(given, keys)
        if not name:
            self.unknown(place, "key", given, keys)
            return {}
        key = keys[name]
        kind: Any = type(key.default)
        if kind is dict:
            if isinstance(value, dict):
                return {name: tiers.checked(self, place, value)}
            self.reject(place, f"must be a table of tiers: {', '.join(tiers.TIERS)}")
            return {}
        if kind is str and key.choices and isinstance(value, str):
            value = value.strip().lower()
        texts = value if isinstance(value, list) else [value] if isinstance(value, str) else []
        if type(value) is not kind or (kind is int and value < 0) or not all(isinstance(each, str) for each in texts):
            self.reject(place, f"must be {TYPE_NAMES[kind]}, such as {json.dumps((key.choices or [key.example])[-1])}")
        elif key.choices and value not in key.choices:
            self.reject(place, f"must be one of {', '.join(map(str, key.choices))}, not {json.dumps(str(value)[:40])}")
        elif any("\0" in each or not each.strip() for each in texts) and value != key.default:
            self.reject(place, "must not have a blank text or a NUL")
        else:
            return {name: value}
        return {}

    def _custom_rule(self, place: toml.Place, index: int, entry: toml.Table) -> None:
        faults = self.faults
        rule: dict[str, Any] = {name: key.default for name, key in CUSTOM_KEYS.items()}
        for name, value in entry.items():
            rule.update(self._setting((*place, name), name, value, CUSTOM_KEYS))
        if self.faults > faults:
            return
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
        def numbers(version: str) -> list[int]:
            return [*map(int, re.findall(r"\d+", version)), 0, 0][:3]

        wanted = self.values.get("harness.version")
        if wanted and not re.fullmatch(r"v?\d{1,9}(\.\d{1,9}){0,2}", wanted):
            self.reject(self.places["harness.version"], f'must be a version, such as "{__version__}"')
        elif wanted and numbers(wanted) > numbers(__version__):
            self.reject(self.places["harness.version"], f"needs release {wanted}, and this is {__version__}; upgrade")
