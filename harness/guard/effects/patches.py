"""The files that a patch names: unified diffs, and the format of `apply_patch`."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.whole import whole
from harness.guard.shell.escapes import unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


def apply_envelope(call: Invocation, patch: str) -> None:
    updated, text = "", whole(call, patch)
    if UNKNOWN in text and " File: " not in text:  # what it edits is not known, as with `patch`
        call.write("./" + UNKNOWN, "edit")
    for line in text.split("\n"):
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
    text = whole(call, diff)
    lines = text.split("\n")
    pairs = _without_hunks(call, text, strip)
    for line, following in zip(lines, lines[1:]):
        if line.startswith("--- ") and following.startswith("+++ "):
            pairs.append((_name(call, line[4:], strip), _name(call, following[4:], strip)))
        elif line.startswith("*** ") and following.startswith("--- ") and not line.endswith("****"):  # `diff -c`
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


def _without_hunks(call: Invocation, text: str, strip: int | None) -> list[tuple[str, str]]:
    """The old and new names of the binary and empty files in git's diff, which have no `---` line."""
    pairs = []
    for section in f"\n{text}".split("\ndiff --git ")[1:]:
        if "\n--- " not in section and "\nrename from " not in section:
            names = section.partition("\n")[0]
            copy = section.partition("\ncopy to ")[2].partition("\n")[0]
            name = _name(call, copy, 0) if copy else _name(call, names[len(names) // 2 :], strip)
            is_new = bool(copy) or "\nnew file mode" in section
            pairs.append(("" if is_new else name, "" if "\ndeleted file mode" in section else name))
    return pairs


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
