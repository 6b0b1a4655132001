"""The one reader of `git status`."""

from __future__ import annotations

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from harness.workspace.repository import Repository


class Change:
    """An entry of the status. `staged` and `unstaged` are git's two letters, each a space for no change.

    `name` is as git prints it: from the root, and with a final slash for a folder. `path` is absolute.
    """

    __slots__ = ("staged", "unstaged", "name", "path")

    def __init__(self, entry: str, repository: Repository) -> None:
        self.staged, self.unstaged, self.name = entry[0], entry[1], entry[3:]
        self.path = repository.workspace.stored(disk.join(repository.root, self.name).rstrip("/"))

    @property
    def is_untracked(self) -> bool:
        return self.staged == "?"

    @property
    def is_ignored(self) -> bool:
        return self.staged == "!"

    @property
    def is_unmerged(self) -> bool:
        return "U" in (self.staged, self.unstaged) or self.staged + self.unstaged in ("AA", "DD")


def read_status(
    repository: Repository,
    pathspecs: Sequence[str] = (),
    untracked: Literal["no", "normal", "all"] = "normal",
    ignored: bool = False,
    submodules: bool = True,
) -> list[Change] | None:
    """What differs from HEAD. None if git gives no answer, as `Repository.git` has it."""
    options = ["--porcelain", "-z", "--no-renames", f"--untracked-files={untracked}"]
    if ignored:
        options.append("--ignored=matching")
    if not submodules:
        options.append("--ignore-submodules")
    output = repository.git("status", *options, "--", *pathspecs)
    return None if output is None else [Change(entry, repository) for entry in output.split("\0") if entry]
