"""Zsh's modifiers, as in `$file:h` and `${file:t:r}`."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.values import each_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.interpreter import Interpreter

MAX_LENGTH = 4096  # no path is longer


def modified(shell: Interpreter, value: str, modifiers: str) -> str:
    """`value` after the modifiers, which have colons between them. One that is not modelled makes it unknown."""
    cwd = shell.site.cwd  # a stream's lines are worked out later, perhaps after a `cd`

    def change(text: str) -> str:
        rest = modifiers
        while rest and UNKNOWN not in text:
            if len(text) > MAX_LENGTH:
                return UNKNOWN
            if rest.startswith(("s", "gs")):
                text, rest = _substituted(text, rest)
                continue
            modifier, _, rest = rest.partition(":")
            if modifier in ("a", "A", "P"):
                path = disk.normal(disk.join(cwd, text))
                text = text and (path if modifier == "a" or shell.site.host else shell.files.real(path))
            else:
                text = SIMPLE[modifier](text) if modifier in SIMPLE else _counted(text, modifier)
        return UNKNOWN if rest else text

    return each_line(value, change)


def quote(text: str) -> str:
    return "".join(
        [character if character.isalnum() or character in "/._-" else "\\" + character for character in text]
    )


def _counted(path: str, modifier: str) -> str:
    """`h2` keeps the first two components of a path, and `t2` the last two."""
    count = int(modifier[1:]) if modifier[1:].isdecimal() and len(modifier) < 5 else 0
    if not count or modifier[0] not in "ht":
        return UNKNOWN
    components = path.rstrip("/").split("/")
    return "/".join(components[:count] if modifier[0] == "h" else components[-count:]) or "/"


def _substituted(text: str, modifiers: str) -> tuple[str, str]:
    """`text` after the `s/old/new/` that `modifiers` starts with, and the modifiers that are left."""
    everywhere = modifiers[0] == "g"
    body = modifiers[2:] if everywhere else modifiers[1:]
    old, new, rest = [*body[1:].split(body[:1] or "/", 2), "", ""][:3]
    if not old or "\\" in old + new or "&" in new:
        return UNKNOWN, ""
    return text.replace(old, new, -1 if everywhere else 1), rest.lstrip(":")


SIMPLE = {
    "h": disk.dirname,
    "t": disk.name,
    "r": disk.without_ending,
    "e": lambda path: path[len(disk.without_ending(path)) + 1 :],
    "l": str.lower,
    "u": str.upper,
    "q": quote,
}
