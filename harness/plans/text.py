"""The pieces of Markdown that plans are made of."""

from __future__ import annotations

from harness.base.disk import BOM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_NOT_IN_PATHS = frozenset(" \t<>|$=\"';,{}:")
_ENDINGS = frozenset(
    "md py js jsx mjs cjs ts tsx go rs rb java kt swift c h cc cpp cs php sh json toml yaml yml txt css scss html sql"
    " xml vue svelte lock cfg ini mod csv".split()
)
_UNSEEN = "\0\u200b\u2060" + BOM


def without_noise(text: str) -> str:
    """`text` without what comes along unseen when it is pasted from a terminal or a web page."""
    for character in _UNSEEN:
        text = text.replace(character, "")
    if "\x1b" not in text:
        return text
    from harness.text.display import without_colours

    return without_colours(text)


def line_end(text: str) -> str:
    """What to split `text` at. The CR of a CRLF stays on its line, so joining gives the same bytes."""
    return "\r" if "\r" in text and "\n" not in text else "\n"


def visible(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is outside code fences and HTML comments."""
    fence, comment = "", False
    for line in lines:
        text = line.strip()
        shown = False
        if fence:
            fence = "" if closes_fence(text, fence) else fence
        elif comment or text.startswith("<!--"):
            comment = "-->" not in text
        else:
            fence = opened_fence(text)
            shown = not fence
        yield line, shown


def heading_level(line: str) -> int:
    """How many `#` make the line a heading; 0 if it is none."""
    text = line.lstrip()
    level = len(text) - len(text.lstrip("#"))
    return level if len(line) - len(text) < 4 and text[level : level + 1] in (" ", "\t") else 0


def opened_fence(line: str) -> str:
    """The backticks or tildes with which the line opens a code block; empty if it opens none."""
    text = line.strip()
    if text.startswith("~~~") or (text.startswith("```") and "`" not in text.lstrip("`")):
        return text[: len(text) - len(text.lstrip(text[0]))]
    return ""


def closes_fence(line: str, fence: str) -> bool:
    text = line.strip()
    return text.startswith(fence) and not text.strip(fence[0])


def prose(markdown: str) -> str:
    """The text without its code blocks and comments."""
    return "\n".join([line for line, shown in visible(markdown.split("\n")) if shown])


def cells(line: str) -> list[tuple[int, str]]:
    """A table row's cells, unstripped, each with its column. `\\|` is a literal pipe."""
    found, column = [], 0
    for piece in line.replace("\\|", "\\_").split("|"):
        found.append((column, line[column : column + len(piece)]))
        column += len(piece) + 1
    first = 0 if found[0][1].strip() else 1  # the outer pipes are optional
    return found[first : None if found[-1][1].strip() else -1]


def rejoin_code(row: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The cells, with those joined that an unescaped pipe in backticks has split."""
    groups: list[list[tuple[int, str]]] = []
    inside = False
    for cell in row:
        if not inside:
            groups.append([])
        groups[-1].append(cell)
        inside ^= cell[1].count("`") % 2 == 1
    return row if inside else [(group[0][0], "|".join(text for _, text in group)) for group in groups]


def take_tags(text: str) -> tuple[str, list[str]]:
    """`text` without its `[tdd:required]` and `[P]`, and those tags."""
    first, *pieces = text.split("[")
    kept, tags = [first], []
    for piece in pieces:
        tag, closed, rest = piece.partition("]")
        if closed and _is_tag(tag) and not rest.startswith("("):
            tags.append(tag)
            if kept[-1].endswith("`") and rest.startswith("`"):
                kept[-1], rest = kept[-1][:-1], rest[1:]
            kept.append(rest)
        else:
            kept.append("[" + piece)
    return " ".join("".join(kept).split()), tags


def _is_tag(text: str) -> bool:
    key, colon, _ = text.partition(":")
    return key.isascii() and key.replace("-", "").isalpha() and bool(colon or "-" in key or key in ("P", "p"))


def paths(text: str, listed: bool = False) -> list[str]:
    """The paths in backticks, less line numbers. In a list of files, any one word is a path."""
    found = []
    for code in text.split("`")[1::2]:
        path, colon, lines = code.partition(":")
        if not path or (colon and not lines[:1].isdigit()) or path.startswith("-"):
            continue
        if listed or _looks_like_a_path(path):
            found.append(path[2:] if path.startswith("./") else path)
    return found


def _looks_like_a_path(word: str) -> bool:
    has_file_type = "." in word and word.rpartition(".")[2].lower() in _ENDINGS
    return _NOT_IN_PATHS.isdisjoint(word) and (has_file_type or ("/" in word and word[0] != "/"))
