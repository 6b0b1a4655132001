"""The text of one config file, parsed, and the errors in it with their lines."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from harness.base import disk
from harness.config.schema import LATER_TOML_FILES, SETTINGS_TABLES
from harness.config.spelling import spelled, suggestion
from harness.formats import toml

MAX_BYTES = 1 << 20
MAX_ERRORS = 50  # that are spelled out


class Source:
    """The text and the tables of one config file.

    `label` names the file in messages. `tables` is empty if it cannot be parsed, and `errors` then says why.
    """

    def __init__(self, path: str, label: str) -> None:
        self.path = path
        self.label = label
        self.data = b""
        self.text = ""
        self.errors: list[str] = []
        self.rejections = 0
        self.tables = self._read()

    def is_one_of(self, names: Iterable[str]) -> bool:
        """Whether the path ends in one of these relative paths."""
        return any(self.path.endswith("/" + name) for name in names)

    def about(self, place: toml.Place, cause: str) -> str:
        """A sentence that names the file, the line and the key."""
        line = next((self._lines[place[:end]] for end in range(len(place), 0, -1) if place[:end] in self._lines), 0)
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
        return f"{self.label}{f', line {line}' if line else ''}: {key[:80]}: {cause}"

    def reject(self, place: toml.Place, cause: str) -> None:
        self.rejections += 1
        if self.rejections <= MAX_ERRORS:
            self.errors.append(self.about(place, cause))
        elif self.rejections == MAX_ERRORS + 1:
            self.errors.append(f"{self.label}: there are more errors; fix these first")

    def reject_unknown(self, place: toml.Place, what: str, name: str, known: Iterable[str]) -> None:
        hint = suggestion(name[:80], known) if self.rejections < MAX_ERRORS else ""
        self.reject(place, f"unknown {what}; {hint}")

    @cached_property
    def _lines(self) -> dict[toml.Place, int]:
        return toml.key_lines(self.text)

    def _read(self) -> toml.Table:
        try:
            if disk.kind(self.path, follow=True) != disk.FILE or Path(self.path).stat().st_size > MAX_BYTES:
                raise OSError(0, "it is not a plain file of at most 1 MB")
            self.data = Path(self.path).read_bytes()
            self.text = disk.decode(self.data, "strict")
            return self._parse()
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

    def _parse(self) -> toml.Table:
        if self.is_one_of(LATER_TOML_FILES):
            return toml.LaterReader(self.text).read()
        if self.is_one_of(["settings.json"]):
            return _our_json_tables(self.text)
        return toml.loads(self.text)


def _our_json_tables(text: str) -> toml.Table:
    """Our objects in a client's settings. Without any, the file is not ours to find fault with."""
    has_ours = any(name.lower() in text.lower() for name in SETTINGS_TABLES)
    settings = json.loads(text) if has_ours else {}
    tables = settings.items() if isinstance(settings, dict) else ()
    return {name: table for name, table in tables if spelled(name, SETTINGS_TABLES)}
