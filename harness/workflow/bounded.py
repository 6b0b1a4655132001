"""Mark a branch as a small task."""

from __future__ import annotations

from pathlib import Path

from harness import UserError
from harness.base.atomic import write_atomic
from harness.formats.saved_text import SavedText
from harness.plans.branch import BOUNDED
from harness.workspace.exclude import exclude
from harness.workspace.repository import Repository


def mark_bounded(repository: Repository, reason: str) -> None:
    checkout = repository.checkout()
    if checkout.is_protected:
        raise UserError(f"{checkout.branch or 'A detached HEAD'} takes no changes. First: git switch -c fix/<topic>")
    if not reason.strip():
        raise UserError('Give a reason, such as: harness bounded "fix a typo"')
    marker = Path(repository.root, BOUNDED)
    exclude(repository, BOUNDED)
    saved = SavedText.read(marker).text
    others = [line for line in saved.splitlines() if line.split()[:1] != [checkout.branch]]
    lines = [*others, f"{checkout.branch} # {' '.join(reason.split())}", ""]
    write_atomic(marker, "\n".join(lines).encode("utf-8", "surrogateescape"))
