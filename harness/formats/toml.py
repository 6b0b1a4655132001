"""TOML: `tomllib` where Python has it, else the reader here, which also knows the line of every key."""

from __future__ import annotations

import re
import sys
from contextlib import suppress
from typing import Any, Dict, Tuple, Union

if sys.version_info >= (3, 11):
    import tomllib

Table = Dict[str, Any]
Place = Tuple[Union[str, int], ...]  # the keys and list indexes that lead to a value

CONTROL = r"\x00-\x08\x0b-\x1f\x7f"
COMMENT = rf"(?:#[^\n{CONTROL}]*)?"
BLANK = rf"[ \t]*{COMMENT}(?:\n[ \t]*{COMMENT})*"
DIGITS = r"[0-9](?:_?[0-9])*"
TIME = r"\d\d:\d\d:\d\d(?:\.\d+)?"
SHORT_TIME = r"\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
MOMENT = rf"\d{{4}}-\d\d-\d\d(?:[Tt ]{TIME}(?:[Zz]|[+-]\d\d:\d\d)?)?|{TIME}"
BASED = r"0x[0-9a-fA-F](?:_?[0-9a-fA-F])*|0o[0-7](?:_?[0-7])*|0b[01](?:_?[01])*"
DECIMAL = rf"[+-]?(?:inf|nan|(?:0|[1-9](?:_?[0-9])*)(?:\.{DIGITS})?(?:[eE][+-]?{DIGITS})?)"
STRING = rf"\"((?:[^\"\\\n{CONTROL}]|\\.)*)\"|'([^'\n{CONTROL}]*)'"
LONG_STRING = rf"\"\"\"\n?((?:[^\\{CONTROL}]|\\[\s\S])*?\"{{0,2}})\"\"\"|'''\n?([^{CONTROL}]*?'{{0,2}})'''"
ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r", '"': '"', "\\": "\\"}
LATER_ESCAPES = {**ESCAPES, "e": "\x1b"}


class TomlError(ValueError):
    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


def loads(text: str) -> Table:
    if sys.version_info >= (3, 11) and sys.version_info < (3, 15):  # later ones take TOML 1.1, which older ones refuse
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).rpartition(" (at ")
            line = re.search(r"line (\d+)", place)
            raise TomlError(cause, int(line[1]) if line else text.rstrip().count("\n") + 1) from None
    else:
        return Reader(text).read()


def key_lines(text: str) -> dict[Place, int]:
    reader = Reader(text)
    with suppress(TomlError):
        reader.read()
    return reader.lines


class Reader:
    """TOML 1.0. No setting takes a date or a time, so those are left as bytes."""

    moment, escapes = MOMENT, ESCAPES
    code_point = r"u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}"

    def __init__(self, text: str) -> None:
        self.text = text.replace("\r\n", "\n")
        self.at = 0
        self.counted = self.newlines = 0  # how far lines have been counted, and how many
        self.root: Table = {}
        self.lines: dict[Place, int] = {}
        self.made_by: dict[Place, str] = {}  # "header", "array" or "dotted"; or "value", which nothing may extend

    def read(self) -> Table:
        table = self.root
        place: Place = ()
        while self.take(BLANK) and self.at < len(self.text):
            opening = self.take(r"\[\[?")
            if opening:
                table, place = self.header(len(opening[0]))
            else:
                self.pair(table, place)
            self.need(rf"[ \t]*{COMMENT}(?=\n|\Z)", "the end of the line")
        return self.root

    def take(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(pattern, re.ASCII).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found

    def need(self, pattern: str, what: str) -> re.Match[str]:
        found = self.take(pattern)
        if not found:
            raise self.error(f"Expected {what}")
        return found

    def line(self) -> int:
        end = max(min(self.at, len(self.text) - 1), 0)
        self.newlines += self.text.count("\n", self.counted, end)
        self.counted = end
        return self.newlines + 1

    def error(self, cause: str) -> TomlError:
        return TomlError(cause, self.line())

    def key(self) -> list[str]:
        parts: list[str] = []
        while not parts or self.take(r"\."):
            found = self.need(rf"[ \t]*(?:{STRING}|([\w-]+))[ \t]*", "a key")
            parts.append(found[3] or self.string(found))
        return parts

    def descend(self, table: Table, place: Place, names: list[str], dotted: bool) -> tuple[Table, Place]:
        for name in names:
            place += (name,)
            made_by = self.made_by.setdefault(place, "dotted") if dotted else self.made_by.get(place)
            if made_by == "value" or (dotted and made_by != "dotted"):
                raise self.error(f"Cannot extend {name}")
            self.lines.setdefault(place, self.line())
            table = table.setdefault(name, {})
            if isinstance(table, list):
                table, place = table[-1], (*place, len(table) - 1)
        return table, place

    def header(self, brackets: int) -> tuple[Table, Place]:
        *names, name = self.key()
        self.need(r"\]" * brackets, "]" * brackets)
        table, place = self.descend(self.root, (), names, False)
        own = (*place, name)
        if (name in table and self.made_by.get(own) != "array") if brackets == 2 else own in self.made_by:
            raise self.error(f"Cannot declare {name} twice")
        self.made_by[own] = "array" if brackets == 2 else "header"
        if brackets == 2:
            table.setdefault(name, []).append({})
        table, place = self.descend(table, place, [name], False)
        self.lines[place] = self.line()
        return table, place

    def pair(self, table: Table, place: Place) -> None:
        *names, name = self.key()
        self.need(r"=[ \t]*", "= after the key")
        table, place = self.descend(table, place, names, True)
        if name in table:
            raise self.error(f"Cannot set {name} twice")
        place += (name,)
        self.made_by[place] = "value"
        table[name] = self.value(place)

    def value(self, place: Place) -> Any:
        self.lines[place] = self.line()
        if found := self.take(LONG_STRING) or self.take(STRING):
            return self.string(found)
        if self.take(r"\["):
            items: list[Any] = []
            while self.take(BLANK) and not self.take(r"\]"):
                items.append(self.value((*place, len(items))))
                self.take(BLANK)
                self.need(r",|(?=\])", ", or ]")
            return items
        if self.take(r"\{[ \t]*"):
            return self.inline_table(place)
        if found := self.take(self.moment):
            return found[0].encode()
        word = self.need(f"true|false|{BASED}|{DECIMAL}", "a value (text goes in quotes)")[0]
        if word in ("true", "false"):
            return word == "true"
        return int(word, 0) if re.fullmatch(rf"{BASED}|[-+\d_]+", word) else float(word)

    def inline_table(self, place: Place) -> Table:
        table: Table = {}
        while not self.take(r"[ \t]*\}"):
            if table:
                self.need(r"[ \t]*,", ", or }")
            self.pair(table, place)
        return table

    def string(self, found: re.Match[str]) -> str:
        if found[1] is None:
            return found[2]
        return re.sub(rf"\\(?:[ \t]*\n[ \t\n]*|({self.code_point})|(.))", self.unescape, found[1])

    def unescape(self, found: re.Match[str]) -> str:
        if not found.lastindex:  # a backslash at the end of a line
            return ""
        code = int(found[1][1:], 16) if found[1] else 0
        if found[2] not in (None, *self.escapes) or 0xD800 <= code < 0xE000 or code > 0x10FFFF:
            raise self.error("Invalid escape in a string")
        return self.escapes[found[2]] if found[2] else chr(code)


class LaterReader(Reader):
    """TOML 1.1: inline tables over several lines, two more escapes, and times without seconds."""

    moment, escapes = MOMENT.replace(TIME, SHORT_TIME), LATER_ESCAPES
    code_point = Reader.code_point + r"|x[0-9a-fA-F]{2}"

    def inline_table(self, place: Place) -> Table:
        table: Table = {}
        while self.take(BLANK) and not self.take(r"\}"):
            self.pair(table, place)
            self.take(BLANK)
            self.need(r",|(?=\})", ", or }")
        return table
