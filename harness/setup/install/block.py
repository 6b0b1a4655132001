"""One marked block of ours in a Markdown file of the user's."""

from __future__ import annotations

import re

from harness import UserError
from harness.formats.saved_text import SavedText

BEGIN = "<!-- claude-harness:begin (an upgrade rewrites this block; keep your own text outside it) -->"
END = "<!-- claude-harness:end -->"
_MARKER = re.compile(r"^<!-- claude-harness:(begin|end)\b.*-->[ \t]*\r?$\n?", re.M)


def put(saved: SavedText, body: str, name: object) -> str:
    """The text with the block holding `body`: where it already stands, or else at the end."""
    text, newline = saved.text, saved.newline
    block = newline.join([BEGIN, *body.splitlines(), END, ""])
    span = _find(text, name)
    if span:
        return text[: span[0]] + block + text[span[1] :]
    gap = "" if not text else newline if text.endswith("\n") else newline * 2
    return text + gap + block


def remove(text: str, name: object) -> str:
    span = _find(text, name)
    if not span:
        return text
    return re.sub(r"(?<=\n)\r?\n\Z", "", text[: span[0]]) + text[span[1] :]


def _find(text: str, name: object) -> tuple[int, int] | None:
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    if [marker[1] for marker in markers] != ["begin", "end"]:
        lines = ", ".join(str(text.count("\n", 0, marker.start()) + 1) for marker in markers)
        raise UserError(
            f"{name}: the claude-harness markers (line {lines}) are not one begin and one end, so your text cannot"
            " be told from ours. Delete our block and its markers, then try again."
        )
    return markers[0].start(), markers[1].end()
