"""What running the tests leaves behind. It is nobody's work, even where git does not ignore it."""

from __future__ import annotations

import re

from harness.workspace.repository import Repository

LITTER = re.compile(
    r"(?:^|/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis|\.nyc_output|\.coverage(?:\..+\.\w*\d\w*\..+)?"
    r"|\.eslintcache|\.phpunit\.result\.cache|\.DS_Store)(?:/|$)"
)


def cleaning(repository: Repository) -> list[str]:
    """Git's arguments to remove the untracked litter, with which it would not remove a worktree. Empty with none."""
    names = repository.waiting().names("ls-files", "-z", "--others", "--exclude-standard")
    places = {name[: found.end()] for name in names if (found := LITTER.search(name))}
    return ["clean", "-fdq", "--", *(f":(literal){place}" for place in sorted(places))] if places else []
