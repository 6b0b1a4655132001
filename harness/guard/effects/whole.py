"""Input that a verdict needs all of, such as SQL or a patch."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import Action, Site
from harness.guard.effects.values import loaded, sources_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


def whole(call: Invocation, content: str) -> str:
    """The text of `content`. If that is only the start of a large file, the rest is reported as unreadable."""
    text = loaded(content)
    if len(text) < disk.MAX_READ // 4:  # a character has at most four bytes
        return text
    for source in sources_of(content):
        if source.origin == "file" and disk.size(source.subject) > disk.MAX_READ:
            name = call.shell.workspace.show(source.subject)
            action = Action("unreadable", f"take in {name}, of which only the first {disk.MAX_READ >> 20} MB were read")
            site = Site(call.site.cwd, call.site.switched, script=source.subject)
            call.shell.effects.append(call.shell.stamp(action, call.by, site))
    return text
