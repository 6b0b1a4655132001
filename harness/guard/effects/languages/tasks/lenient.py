"""Finds the commands in another tool's TOML, YAML or commented JSON. Every scalar is a string, and nothing raises.

`formats.toml` and `formats.frontmatter` do the opposite job: they check our own files and refuse what they do not know.
Here a refusal would hide every task in a file that its own tool accepts, with a newer syntax or a YAML anchor. They
also import `re`, which costs more than all the rest of judging a task.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
CODE_DIGITS = {"x": 2, "u": 4, "U": 8}


class Reader:
    """Strings, lists and inline tables, which the three formats write alike."""

    def __init__(self, text: str, comment: str = "#") -> None:
        self.text, self.at, self.comment = text, 0, comment

    def peek(self, skipped: str = " \t\n,") -> str:
        """The next character that is neither one of these nor in a comment."""
        while self.at < len(self.text):
            if self.text[self.at] in skipped:
                self.at += 1
            elif self.text.startswith(self.comment, self.at):
                self.until("\n")
            elif self.comment == "//" and self.text.startswith("/*", self.at):
                self.at = self.text.find("*/", self.at) % len(self.text) + 2
            else:
                break
        return self.text[self.at : self.at + 1]

    def until(self, stops: str) -> str:
        start = self.at
        while self.at < len(self.text) and self.text[self.at] not in stops:
            self.at += 1
        return self.text[start : self.at].strip()

    def string(self) -> str:
        mark = self.text[self.at]
        quote = mark * 3 if self.text.startswith(mark * 3, self.at) else mark
        self.at += len(quote)
        found = []
        while self.at < len(self.text) and not self.text.startswith(quote, self.at):
            character = self.text[self.at]
            self.at += 1
            found.append(self.escape() if character == "\\" and mark == '"' else character)
        self.at += len(quote)
        return "".join(found).lstrip("\n")

    def escape(self) -> str:
        """What follows a backslash."""
        letter = self.text[self.at : self.at + 1]
        self.at += 1
        digits = self.text[self.at : self.at + CODE_DIGITS.get(letter, 0)]
        if digits and not digits.strip("0123456789abcdefABCDEF"):
            self.at += len(digits)
            code = int(digits, 16)
            return chr(code) if code < 0xD800 or 0xE000 <= code < 0x110000 else "?"
        while letter == "\n" and self.text.startswith((" ", "\t", "\n"), self.at):
            self.at += 1
        return "" if letter == "\n" else ESCAPES.get(letter, letter)

    def key(self, stops: str) -> list[str]:
        """The parts of a dotted key. The mark that ends it is taken too."""
        parts = []
        while (mark := self.peek(" \t.")) and mark not in stops:
            parts.append(self.string() if mark in "\"'" else self.until(stops + "."))
        self.at += 1
        return parts or [""]

    def value(self) -> Any:
        mark = self.peek(" \t\n")
        if mark not in ("[", "{"):
            return self.string() if mark in ('"', "'") else self.until(",]}\n#")
        self.at += 1
        items: list[Any] = []
        fields: dict[str, Any] = {}
        while self.peek() not in ("", "]", "}"):
            if mark == "[":
                items.append(self.value())
            else:
                *path, name = self.key("=:\n")
                _below(fields, path)[name] = self.value()
        self.at += 1
        return items if mark == "[" else fields


def _below(root: dict[str, Any], path: list[str]) -> dict[str, Any]:
    for name in path:
        if not isinstance(root.get(name), dict):
            root[name] = {}
        root = root[name]
    return root


def json(text: str) -> dict[str, Any]:
    value = Reader(text, "//").value()
    return value if isinstance(value, dict) else {}


def toml(text: str) -> dict[str, Any]:
    root: dict[str, Any] = {}
    reader, section = Reader(text), root
    while mark := reader.peek(" \t\n,]}"):
        if mark == "[":
            reader.peek("[")
            section = _below(root, reader.key("]\n"))
        else:
            *path, name = reader.key("=\n")
            _below(section, path)[name] = reader.value()
    return root


def yaml(text: str) -> Any:
    """Block mappings and lists, by their indentation."""
    blocks = _yaml_blocks(text)
    if blocks and blocks[0][0].startswith("-"):
        return [_yaml_item(first[1:].lstrip(), below) for first, *below in blocks]
    entries = [(*_yaml_key(first), below) for first, *below in blocks]
    return {key: _yaml_value(rest, below) for key, rest, below in entries}


def _yaml_blocks(text: str) -> list[list[str]]:
    """Each entry's first line, and the lines below it."""
    blocks: list[list[str]] = []
    indent = 0
    for line in text.split("\n"):
        content = line.lstrip()
        depth = len(line) - len(content)
        is_inside = bool(blocks) and depth > indent
        if content in ("", "---") or (content[0] == "#" and not is_inside):
            continue
        if not blocks:
            indent = depth
        if is_inside or _continues_key(blocks, content):
            blocks[-1].append(line[indent:])
        else:
            blocks.append([content])
    return blocks


def _continues_key(blocks: list[list[str]], content: str) -> bool:
    """Whether a line is an item of the last key's list, which need not be indented."""
    return bool(blocks) and content.startswith("-") and not blocks[-1][0].startswith("-")


def _yaml_key(line: str) -> tuple[str, str]:
    key, _, rest = (line + " ").partition(": ")
    return key.strip("\"' "), rest.strip()


def _yaml_item(first: str, below: list[str]) -> Any:
    is_mapping = first.partition(" ")[0].endswith(":") and first[0] not in "\"'{"
    return yaml("\n".join(["  " + first, *below])) if is_mapping else _yaml_value(first, below)


def _yaml_value(first: str, below: list[str]) -> Any:
    if first[:1] == "&":  # an anchor only names the value that follows
        first = first.partition(" ")[2].lstrip()
    if first[:1] in ("", "#"):
        return yaml("\n".join(below))
    if first[0] == "|":
        indent = len(below[0]) - len(below[0].lstrip()) if below else 0
        return "\n".join([line[indent:] for line in below])
    further = [line.strip() for line in below if line.strip()[0] != "#"]
    return _yaml_scalar(" ".join(further if first[0] == ">" else [first, *further]).strip())


def _yaml_scalar(text: str) -> Any:
    """A value on one line, which may also be a list or table in brackets."""
    if text[:1] == "'":  # here a quote is written twice
        return text[1:].replace("''", "\0").partition("'")[0].replace("\0", "'")
    return Reader(text).value() if text[:1] in ("[", "{", '"') else text.partition(" #")[0]
