"""Tell the agent what an unknown program changed on a protected branch."""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.base.session_notes import NoteKind, SessionNotes
from harness.base.store import digest
from harness.clients.toolcall import Edit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.workspace.repository import Repository

MAX_NAMED = 10
TOLD = NoteKind("changed")  # a change that the agent was told of


def tell(event: Event, root: str, changes: dict[str, str]) -> None:
    """`changes` says how each path changed: created, modified or deleted."""
    repository = event.workspace.repository_rooted_at(root)
    is_protected = repository and repository.checkout().is_protected
    if changes and repository and is_protected and _is_guarded(event, repository, min(changes)):
        untold = _untold(event.notes, changes)
        event.tell(_message(repository, untold) if untold else "")


def _is_guarded(event: Event, repository: Repository, path: str) -> bool:
    """Whether the guard would stop a plain write there, with all its exceptions and the user's grants."""
    from harness.guard.verdict import judge

    probe = path + ".link" if disk.kind(path) == disk.LINK else path  # a write to a link would land elsewhere
    write = Edit("Write", probe, "")
    write.caller = event.caller
    return judge(write, repository.workspace, "guard-main").decision != "pass"


def _untold(notes: SessionNotes, changes: dict[str, str]) -> dict[str, str]:
    """The changes that no overlapping call has told of."""
    from harness.base.lock import Lock

    keys = {path: digest(f"{path} {disk.changed(path)}") for path in changes}
    try:
        notes.store.folder(disk.parent(notes.path))  # for the lock, if this is the first note
        with Lock(notes.path + ".lock", create=True):
            told = set(notes.of(TOLD))
            untold = {path: how for path, how in changes.items() if keys[path] not in told}
            if untold:
                notes.note(TOLD, *[keys[path] for path in untold])
            return untold
    except (OSError, UserError):  # the program has filled the disk: better told twice than never
        return changes


def _message(repository: Repository, changes: dict[str, str]) -> str:
    from harness.guard.rules.remedies import branch_off
    from harness.text.counts import first_lines
    from harness.text.display import printable

    workspace, checkout = repository.workspace, repository.checkout()
    names = {disk.relative(path, repository.root): how for path, how in sorted(changes.items())}
    lines = [f"  {how}: {printable(name)}" for name, how in names.items()]
    lines = first_lines(lines, MAX_NAMED, "  ")
    return "\n".join(
        [
            f"NOTICE [guard-main]: while that command ran, files changed in {workspace.show(repository.root)},"
            f" which is on {checkout.branch or 'a detached HEAD'}:",
            *lines,
            "The user's editor may be the cause: if so, leave them alone.",
            f"If they are yours, move to a branch, which keeps them: {branch_off(checkout, min(names), workspace)}",
        ]
    )
