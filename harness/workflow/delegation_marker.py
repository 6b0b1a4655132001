"""The files that stand while a task is delegated: the marker by which R07 holds the session's edits, and a ticket."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.base.lock import Lock
from harness.base.store import Store, digest
from harness.clients import Event
from harness.guard.rules.locations import DELEGATED
from harness.sessions import own_session
from harness.workspace.repository import Repository


class Delegation(NamedTuple):
    marker: str  # in git's folder
    ticket: str  # in the session's folder of tickets: the work goes on only while this is there

    def is_wanted(self) -> bool:
        return os.path.exists(self.ticket)


@contextlib.contextmanager
def delegating(repository: Repository, task_id: str) -> Iterator[Delegation]:
    """Keep both files for the length of the block. A work tree has one delegation at a time."""
    workspace = repository.workspace
    tickets = _tickets(workspace.home, own_session(workspace))
    delegation = Delegation(f"{repository.git_dir}/{DELEGATED}", f"{tickets}/{os.getpid()}")
    with contextlib.ExitStack() as cleanup:
        try:
            cleanup.enter_context(Lock(repository.git_dir, seconds=0))
        except BlockingIOError:
            raise UserError("Codex already works on a task in this work tree. Wait for it to finish.") from None
        for path in delegation:
            cleanup.callback(disk.remove, path)
            Store(workspace.home).write(path, f"{os.getpid()} {task_id}\n".encode())
        yield delegation


def end_session(event: Event) -> None:
    """Remove the session's tickets, which stops what it has delegated."""
    if event.caller.session:
        shutil.rmtree(_tickets(event.workspace.home, event.caller.session), ignore_errors=True)


def _tickets(home: str, session: str) -> str:
    return Store(home).path(f"delegated/{digest(session)}")
