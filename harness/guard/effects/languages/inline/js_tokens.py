"""JavaScript text to tokens, nested by their brackets. Any input gives some answer, in one pass."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # Kind, content, and whether it starts a line. The kind is "name", "number", "string", "regex", an operator,
    # or an opening bracket or backtick, whose content is the tokens inside.
    Token = tuple[str, Any, bool]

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


def unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        return LETTERS.get(match[4], match[4]) if match[4] else chr(int(match[1] or match[2] or match[3], 16))

    return ESCAPE.sub(character, text) if "\\" in text else text


def starts_regex(tokens: list[Token]) -> bool:
    kind, content, _ = tokens[-1] if tokens else (";", "", False)
    if kind == "(":
        return len(tokens) > 1 and tokens[-2][1] in ("if", "while", "for")
    return (
        content in BEFORE_VALUE if kind == "name" else kind not in ("number", "string", "regex", "[", "`", "++", "--")
    )


def tokenize(source: str) -> list[Token]:
    top: list[Token] = []
    tokens, opened = top, ""
    stack: list[tuple[list[Token], str]] = []
    position, newline = 0, False
    while match := (TEMPLATE if opened == "`" else TOKEN).match(source, position):
        position = match.end()
        if opened == "`":
            tokens.append(("string", unescape(match[1]), False))
            kind = text = "{" if match[2] == "${" else "}"
        else:
            kind = match.lastgroup or ""
            if not kind:
                break
            text = match[kind]
            newline = newline or "\n" in match[1]
        if kind == "comment":
            continue
        if text in ("(", "[", "{", "`"):
            inner: list[Token] = []
            tokens.append((text, inner, newline))
            stack.append((tokens, opened))
            tokens, opened = inner, text
        elif text in (")", "]", "}"):
            tokens, opened = stack.pop() if stack else (top, "")
        elif text == "/" and starts_regex(tokens) and (regex := REGEX.match(source, position)):
            position = regex.end()
            tokens.append(("regex", "", newline))
        elif kind == "string":
            tokens.append((kind, unescape(text[1:-1]), newline))
        else:
            tokens.append((text if kind == "operator" else kind, text, newline))
        newline = False
    return top
