"""JavaScript text to tokens, nested by their brackets. Any input gives some answer, in one pass."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TOKEN = re.compile(
    r"""(\s*)(?:(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z)|\#![^\n]*)
    |(?P<number>\d[\w.]*)|(?P<name>[\w$\#]+)
    |(?P<string>"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?)
    |(?P<operator>\.\.\.|=>|[=!]==?|\?\.(?!\d)|(?:&&|\|\||\?\?)=?|\+\+|--|[-+*%&|^<>]=|.)|\Z)""",
    re.S | re.X,
)
# It always matches, closed or not, so no stretch of text is read twice.
REGEX = re.compile(r"(?:[^/\\\[\n]+|\\.|\[(?:[^\]\\\n]+|\\.)*\]?)*/?\w*")
TEMPLATE = re.compile(r"((?:[^`\\$]+|\\.|\$(?!\{))*)(`|\$\{)?", re.S)
ESCAPE = re.compile(r"\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{([\da-fA-F]{1,5})\}|(.))", re.S)
LETTERS = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\n": ""}
BEFORE_VALUE = frozenset("return typeof case in of void delete throw else do await yield".split())


class Token:
    """One JavaScript token.

    `kind` is "name", "number", "string", "regex", an operator, or an opening bracket or backtick.
    The `content` of those last is the tokens inside. `newline` says that the token starts a line.
    """

    __slots__ = ("kind", "content", "newline")

    def __init__(self, kind: str, content: Any, newline: bool = False) -> None:
        self.kind = kind
        self.content = content
        self.newline = newline

    def is_name(self, name: str) -> bool:
        return self.kind == "name" and self.content == name


def unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        return LETTERS.get(match[4], match[4]) if match[4] else chr(int(match[1] or match[2] or match[3], 16))

    return ESCAPE.sub(character, text) if "\\" in text else text


def starts_regex(tokens: list[Token]) -> bool:
    """Whether a `/` after these tokens opens a regular expression, and does not divide."""
    if not tokens:
        return True
    last = tokens[-1]
    if last.kind == "(":
        return len(tokens) > 1 and tokens[-2].content in ("if", "while", "for")
    if last.kind == "name":
        return last.content in BEFORE_VALUE
    return last.kind not in ("number", "string", "regex", "[", "`", "++", "--")


def tokenize(source: str) -> list[Token]:
    return Tokenizer(source).run()


class Tokenizer:
    """Splits JavaScript into tokens. `tokens` are those inside the innermost open bracket, which is `opened`."""

    def __init__(self, source: str) -> None:
        self.source, self.position = source, 0
        self.tokens: list[Token] = []
        self.opened = ""
        self.outer: list[tuple[list[Token], str]] = []
        self.newline = False  # since the last token

    def run(self) -> list[Token]:
        top = self.tokens
        while match := (TEMPLATE if self.opened == "`" else TOKEN).match(self.source, self.position):
            self.position = match.end()
            if self.opened == "`":
                self.add("string", unescape(match[1]))
                self.read("operator", "{" if match[2] == "${" else "}")
            elif match.lastgroup:
                self.newline = self.newline or "\n" in match[1]
                self.read(match.lastgroup, match[match.lastgroup])
            else:
                break
        return top

    def read(self, kind: str, text: str) -> None:
        if text in ("(", "[", "{", "`"):
            self.open(text)
        elif text in (")", "]", "}"):
            self.close()
        elif text == "/" and starts_regex(self.tokens) and (regex := REGEX.match(self.source, self.position)):
            self.position = regex.end()
            self.add("regex", "")
        elif kind == "string":
            self.add(kind, unescape(text[1:-1]))
        elif kind != "comment":
            self.add(text if kind == "operator" else kind, text)

    def add(self, kind: str, content: Any) -> None:
        self.tokens.append(Token(kind, content, self.newline))
        self.newline = False

    def open(self, bracket: str) -> None:
        inner: list[Token] = []
        self.add(bracket, inner)
        self.outer.append((self.tokens, self.opened))
        self.tokens, self.opened = inner, bracket

    def close(self) -> None:
        if self.outer:
            self.tokens, self.opened = self.outer.pop()
        self.newline = False
