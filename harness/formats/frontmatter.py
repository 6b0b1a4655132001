"""The YAML that frontmatter uses, read strictly: unlike the reader of task files, its job is to name mistakes.

Scalars are strings, booleans, integers or None. Anchors, tags and complex keys are refused.
"""

from __future__ import annotations

import re
from typing import Any

QUOTED = r"""(?:"(?:[^"\\]|\\[\s\S])*"|'(?:[^']|'')*')"""
KEY = re.compile(rf"""({QUOTED}|[^\s"'\[{{#](?:(?! #).)*?)[ \t]*:(?:[ \t]+|$)""")
ITEM = re.compile(r"-(?: +|$)")
BLOCK_HEADER = re.compile(r"(?P<style>[|>])(?P<chomp>[+-]?)(?P<indent>[1-9]?)(?P<late_chomp>[+-]?)(?:\s+#.*|\s*)")
BLANK = re.compile(r"(?:\s+|(?<!\S)#.*)*")
FLOW_PLAIN = re.compile(r"(?:[^\s,\[\]{}:]|:(?![\s,\[\]{}])|\s+(?=[^\s#]))+")
ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|[\s\S])")
ESCAPES = dict(zip('0abtnvfre "/\\N_LP', '\0\a\b\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029'))
WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class YamlError(ValueError):
    pass


def load(text: str, first_line: int = 1) -> Any:
    reader = _Blocks(text)
    try:
        value = reader.node(0)
        if reader.indent() >= 0:
            raise YamlError("this line is indented wrongly")
    except (YamlError, RecursionError) as error:
        raise YamlError(f"line {reader.blamed + first_line}: {error}") from None
    return value


class _Blocks:
    def __init__(self, text: str) -> None:
        self.lines, self.at, self.blamed = text.splitlines(), 0, 0

    def indent(self) -> int:
        """Move to the next line with content, and give its depth; -1 at the end."""
        while self.at < len(self.lines):
            content = self.lines[self.at].lstrip(" ")
            if content.strip()[:1] not in ("", "#"):
                self.blamed = self.at
                if content[0] == "\t":
                    raise YamlError("indent with spaces, not tabs")
                return len(self.lines[self.at]) - len(content)
            self.at += 1
        return -1

    def node(self, least: int) -> Any:
        depth = self.indent()
        if depth < least:
            return None
        line = self.lines[self.at]
        if ITEM.match(line, depth):
            return self.items(depth)
        return self.fields(depth) if KEY.match(line, depth) else self.scalar(line[depth:], least)

    def items(self, depth: int) -> list[Any]:
        found = []
        while self.indent() == depth and ITEM.match(self.lines[self.at], depth):
            self.lines[self.at] = self.lines[self.at].replace("-", " ", 1)
            found.append(self.node(depth + 1))
        return found

    def fields(self, depth: int) -> dict[str, Any]:
        found: dict[str, Any] = {}
        while self.indent() == depth:
            match = KEY.match(self.lines[self.at], depth)
            if not match:
                raise YamlError("expected `key: value`")
            key, rest = str(_inline(match[1])), self.lines[self.at][match.end() :]
            if key in found:
                raise YamlError(f"{key} is given twice")
            if rest[:1] not in ("", "#"):
                found[key] = self.scalar(rest, depth + 1)
                continue
            self.at += 1
            is_flush = self.indent() == depth and ITEM.match(self.lines[self.at], depth)
            found[key] = self.items(depth) if is_flush else self.node(depth + 1)
        return found

    def scalar(self, first: str, least: int) -> Any:
        self.at = start = self.at + 1
        while self.at < len(self.lines) and not self.lines[self.at][:least].strip():
            self.at += 1
        below = self.lines[start : self.at]
        header = BLOCK_HEADER.fullmatch(first)
        return _block_scalar(header, below, least) if header else _inline("\n".join([first, *below]))


def _block_scalar(header: re.Match[str], lines: list[str], least: int) -> str:
    """The text of the `lines` under a `|` or `>`."""
    depths = [len(line) - len(line.lstrip(" ")) for line in lines if line.strip()] or [least]
    depth = least - 1 + int(header["indent"]) if header["indent"] else depths[0]
    if min(depths) < depth:
        raise YamlError("a line of this block is indented less than its first")
    text = "".join(line[depth:] + "\n" for line in lines)
    if header["style"] == ">":
        text = re.sub(r"(?m)^(\S.*)\n(\n*)(?=\S)", lambda match: match[1] + (match[2] or " "), text)
    return _chomped(text, header["chomp"] + header["late_chomp"])


def _chomped(text: str, sign: str) -> str:
    """`text` with all its final line ends for "+", none for "-", and otherwise one."""
    if sign == "+":
        return text
    body = text.rstrip("\n")
    return body + "\n" if body and not sign else body


def _inline(text: str) -> Any:
    if text[0] in "[{\"'":
        value, at = _flow(text, 0)
        if at < len(text):
            raise YamlError("text follows the closing quote or bracket. Put the whole value in quotes")
        return value
    text = re.sub(r"\s#.*", "", text).strip()
    if re.search(r":(\s|$)", text):
        raise YamlError("this value holds `: `. Put it in quotes")
    return _plain(text)


def _skip(text: str, at: int) -> int:
    blank = BLANK.match(text, at)
    return blank.end() if blank else at


def _flow(text: str, at: int) -> tuple[Any, int]:
    """A value that starts at `at`, and where the next thing starts."""
    at = _skip(text, at)
    closer = {"[": "]", "{": "}"}.get(text[at : at + 1])
    if not closer:
        is_quoted = text.startswith(("'", '"'), at)
        match = (re.compile(QUOTED) if is_quoted else FLOW_PLAIN).match(text, at)
        if not match:
            raise YamlError("a quote or bracket is not closed, or an item is missing")
        return _unquote(match[0]) if is_quoted else _plain(match[0].strip()), _skip(text, match.end())
    items: list[Any] = []
    fields = {}
    at = _skip(text, at + 1)
    while not text.startswith(closer, at):
        item, at = _flow(text, at)
        is_pair = text.startswith(":", at)
        value, at = _flow(text, at + 1) if is_pair else (None, at)
        fields[str(item)] = value
        items.append({str(item): value} if is_pair else item)
        if not text.startswith((",", closer), at):
            raise YamlError(f"expected `,` or `{closer}`. If this is text, put it in quotes")
        at = _skip(text, at + 1 if text[at] == "," else at)
    return items if closer == "]" else fields, _skip(text, at + 1)


def _fold(text: str) -> str:
    return re.sub(r"[ \t]*\n\s*", lambda match: "\n" * (match[0].count("\n") - 1) or " ", text)


def _plain(text: str) -> Any:
    if re.match(r"[*&!|>%@`,\]}]|[-?](\s|$)", text):
        raise YamlError(f"a value that starts with {text[0]} needs quotes")
    if text.lower() in WORDS:
        return WORDS[text.lower()]
    return int(text) if re.fullmatch(r"[-+]?(0|[1-9][0-9]{0,17})", text) else _fold(text)


def _unquote(text: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        if len(match[1]) == 1 and match[1] not in ESCAPES:
            raise YamlError(f"{match[0]} is no escape. Use single quotes")
        return ESCAPES.get(match[1]) or chr(int(match[1][1:], 16))

    if text[0] == "'":
        return _fold(text[1:-1]).replace("''", "'")
    return ESCAPE.sub(unescape, _fold(re.sub(r"(\\\\)|\\\n[ \t]*", r"\1", text[1:-1])))
