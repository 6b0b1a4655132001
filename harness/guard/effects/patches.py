"""What applying a patch does to the files that it names."""

from __future__ import annotations

from harness.formats.patches import ADD, DELETE, read_diff, read_envelope
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.whole import whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


def apply_envelope(call: Invocation, patch: str) -> None:
    """Apply a patch in the format of `apply_patch`."""
    text = whole(call, patch)
    if UNKNOWN in text and " File: " not in text:  # what it edits is not known, as with `patch`
        call.write("./" + UNKNOWN, "edit")
    for file in read_envelope(text, with_indented=True):
        if file.action == DELETE:
            call.delete(file.name)
        else:
            call.write(file.name, "replace" if file.action == ADD else "edit")
        if file.moved_to:
            call.write(file.moved_to)
            call.delete(file.name, moved_to=call.path(file.moved_to))


def apply_diff(call: Invocation, diff: str, strip: int | None, reverse: bool = False) -> bool:
    """Apply a diff; False if it names no file that we can see. With no `strip`, the name is the one that exists."""
    changes = []
    for file in read_diff(whole(call, diff)):
        names = (file.new, file.old) if reverse else (file.old, file.new)
        old, new = [_stripped(call, name, strip if file.is_prefixed else 0) for name in names]
        if file.is_renamed:
            call.delete(old, moved_to=call.path(new))
        changes.append((old, new))
    for old, new in changes:
        _change(call, old, new)
    return bool(changes)


def _change(call: Invocation, old: str, new: str) -> None:
    """Delete a file that has no new name, or else edit the one of its names that exists."""
    if not new:
        call.delete(old)
    else:
        call.write(new if call.kind(new) or not call.kind(old) else old, "edit")


def _stripped(call: Invocation, name: str, strip: int | None) -> str:
    if strip is None:
        return name if call.kind(name) else name.rpartition("/")[2]
    return name.split("/", strip)[-1]
