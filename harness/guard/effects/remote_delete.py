"""The one effect on another machine's files that a rule looks at."""

from __future__ import annotations

from harness.guard.effects.model import Action


class RemoteDelete(Action):  # OLD: an Effect, with no `what`
    """A recursive or wildcard delete of `path` on the server or in the container that the site names."""

    kind = "remote-delete"

    def __init__(self, path: str, old: str = "") -> None:
        self.path = self.what = old or path
