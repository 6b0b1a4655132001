"""Python that this Python cannot parse, though the one that runs it may: newer syntax, or a shell's unknown value."""

from __future__ import annotations

import re

from .nodes import STAND_IN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The syntax of Python 3.10 to 3.15, each with an older spelling that makes the same calls.
NEWER = (
    (r"^(\s*)match\b(.+:\s*(?:#.*)?)$", r"\1if\2"),
    (r"^(\s*)case\b.+:\s*(?:#.*)?$", r"\1if _:"),
    (r"""^(\s*)case\b(?:"[^"]*"|'[^']*'|\{[^}]*\}|[^:"'{])+:""", r"\1if _:"),
    (r"^(\s*)except\s*(?:\*[^:]+|[\w.]+\s*,[^:]+):", r"\1except Exception:"),
    (r"^(\s*)type\s+(\w+)(?:\[.*?\])?\s*=", r"\1\2 ="),
    (r"^(\s*(?:async\s+)?(?:def|class)\s+\w+)\[.*?\](?=\s*[(:])", r"\1"),
    (r"^(\s*)lazy\s+(?=import|from)", r"\1"),
    (r"""(?<=[\s(=,\[])t(?=["'])""", "f"),
)
F_STRING = re.compile(r"""\b(?:[fF][rR]?|[rR][fF])["']""")
FIELD = re.compile(r"\{[^{}]*\}")


def respellings(line: str) -> Iterator[str]:
    """Other ways to write a line that did not parse, the most faithful first."""
    for pattern, older in NEWER:
        yield re.sub(pattern, older, line)
    if start := F_STRING.search(line):  # since 3.12, a field may hold the string's own quote, or a backslash
        before, after, quote = line[: start.end()], line[start.end() :], start[0][-1]
        other = "'" if quote == '"' else '"'
        yield before + FIELD.sub(lambda field: field[0].replace("\\", "").replace(quote, other), after)
    if STAND_IN in line:
        for filling in ("1", "", "+", ";"):
            yield line.replace(STAND_IN, filling)


def may_be_valid(line: str, is_f_string_error: bool) -> bool:
    """Whether a line that no respelling mends may still run."""
    return STAND_IN in line or is_f_string_error or bool(re.match(r"\s*(?:match|case)\b[^=]*$", line))
