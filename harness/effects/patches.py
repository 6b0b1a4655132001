"""The files that a patch names: unified diffs, and the format of `apply_patch`."""

from __future__ import annotations

from harness.effects.values import loaded
from harness.shell.escapes import unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.effects.invocation import Invocation


def apply_envelope(call: Invocation, patch: str) -> None:
    updated = ""
    for line in loaded(patch).split("\n"):
        marker, _, name = line.strip().partition(": ")
        if marker == "*** Add File":
            call.write(name)
        elif marker == "*** Delete File":
            call.delete(name)
        elif marker == "*** Update File":
            updated = name
            call.write(name, "edit")
        elif marker == "*** Move to":
            call.write(name)
            call.delete(updated, moved_to=call.path(name))


def apply_diff(call: Invocation, diff: str, strip: int | None, reverse: bool = False) -> bool:
    """False if the diff names no file that we can see. With no `strip`, the name is the one that exists."""
    lines = loaded(diff).split("\n")
    pairs = []
    for line, following in zip(lines, lines[1:]):
        if line.startswith("--- ") and following.startswith("+++ "):
            pairs.append((_name(call, line[4:], strip), _name(call, following[4:], strip)))
        elif line.startswith("rename from ") and following.startswith("rename to "):
            pairs.append((_name(call, line[12:], 0), _name(call, following[10:], 0)))
            call.delete(pairs[-1][reverse], moved_to=call.path(pairs[-1][not reverse]))
    for pair in pairs:
        old, new = pair[::-1] if reverse else pair
        if not new:
            call.delete(old)
        else:
            call.write(new if call.kind(new) or not call.kind(old) else old, "edit")
    return bool(pairs)


def _name(call: Invocation, header: str, strip: int | None) -> str:
    name = unquoted(header.partition("\t")[0].strip())
    if name == "/dev/null":
        return ""
    if strip is None:
        return name if call.kind(name) else name.rpartition("/")[2]
    return name.split("/", strip)[-1]


def unquoted(name: str) -> str:
    """Git puts an unusual name in quotes, with its bytes in octal."""
    if not name.startswith('"'):
        return name
    as_bytes = unescape(name[1:-1].encode("utf-8", "surrogateescape").decode("latin-1")).encode("latin-1", "replace")
    return as_bytes.decode("utf-8", "surrogateescape")
