"""Mark a branch as a small task."""

from __future__ import annotations

from pathlib import Path

from harness import UserError
from harness.base.atomic import write_atomic
from harness.formats.saved_text import SavedText
from harness.plans.branch import BOUNDED
from harness.workspace.exclude import exclude
from harness.workspace.git_commands import Git
from harness.workspace.repository import Repository


def switch_to_new_branch(repository: Repository, name: str) -> None:
    """Make a branch at HEAD and switch to it, which keeps uncommitted changes."""
    if repository.protects(name):
        raise UserError(f"{name} is a protected branch. Choose another name, such as fix/typo.")
    Git(repository.root)("switch", "--quiet", "--no-track", f"--create={name}")


def mark_bounded(repository: Repository, reason: str) -> None:
    checkout = repository.checkout()
    if checkout.is_protected:
        remedy = 'harness bounded --branch fix/<topic> "<reason>"'
        raise UserError(f"{checkout.branch or 'A detached HEAD'} takes no changes. Run: {remedy}")
    marker = Path(repository.root, BOUNDED)
    exclude(repository, BOUNDED)
    _write(marker, [*_other_lines(marker, checkout.branch), f"{checkout.branch} # {reason}"])


def unmark(root: str, branch: str) -> None:
    """Take the branch's mark away, so that a later branch of that name does not inherit it."""
    marker = Path(root, BOUNDED)
    if not marker.is_file() or Git(root).staged([BOUNDED])[BOUNDED]:
        return
    if others := _other_lines(marker, branch):
        _write(marker, others)
    else:
        marker.unlink()


def _other_lines(marker: Path, branch: str) -> list[str]:
    return [line for line in SavedText.read(marker).text.splitlines() if line.split()[:1] != [branch]]


def _write(marker: Path, lines: list[str]) -> None:
    write_atomic(marker, "\n".join([*lines, ""]).encode("utf-8", "surrogateescape"))
