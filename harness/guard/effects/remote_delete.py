"""The one effect on another machine's files that a rule looks at."""

from __future__ import annotations

from harness.guard.effects.model import Effect


class RemoteDelete(Effect):
    """A recursive or wildcard delete of `path` on the server or in the container that the site names."""

    kind = "remote-delete"

    def __init__(self, path: str) -> None:
        self.path = path
