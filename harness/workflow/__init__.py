"""The development process: small tasks, plans, work, review and release.

Here is only the hooks' part in evidence, which every call loads. It hands the start and the end of a call that may run
tests to a process each. That reads the command and the tree (`evidence/seen.py`), so no call waits for it.
"""

from __future__ import annotations

import time

from harness.base import disk
from harness.base.session_notes import NoteKind
from harness.base.store import Store, digest
from harness.clients.toolcall import Shell
from harness.text.runners import COUNT_HINTS, may_run_tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

WORKER = "harness-worker"
GENERATED = "description: Use when `harness work` names this worker."  # by which an uninstall knows one that we made
STARTED = NoteKind("test-run")
PENDING = "cache/test-runs"  # an empty file for each run that has ended and is not stored yet
MAX_BYTES = 1000  # of the command, and of the counts: escaped, both must fit into a pipe


def _key(event: Event) -> str:
    """What both hooks know the call by; empty if it runs no tests."""
    call = event.call
    if not isinstance(call, Shell) or len(call.command.encode("utf-8", "replace")) > MAX_BYTES:
        return ""
    return digest(event.call_id or call.command) if may_run_tests(call.command) else ""


def note_test_start(event: Event) -> None:
    """Note the folder too: after the call, the client gives the one that a `cd` has led to."""
    key = _key(event) if event.has_call and event.decision != "deny" and not event.args else ""
    if key and isinstance(event.call, Shell) and event.may_detach and event.is_awaited():
        folder = disk.join(event.workspace.cwd, event.call.folder)
        started = str(time.time_ns())
        event.notes.note(STARTED, f"{key} {started} {folder}")
        event.detach("test-run", folder, event.workspace.session_root, command=event.call.command, started=started)


def note_test_end(event: Event) -> None:
    key = _key(event)
    starts = [note.split(" ", 2) for note in event.notes.of(STARTED) if note.startswith(key + " ")] if key else []
    if not starts or len(starts[-1]) != 3 or not event.is_awaited():
        return
    _, started, folder = starts[-1]
    outcome, run = event.outcome, digest(key + started)[-8:]
    is_known = event.caller.client.reports_exit_codes and not getattr(event.call, "in_background", False)
    Store(event.workspace.home).cache(f"test-runs/{run}", b"")
    event.detach(
        "test-run",
        folder,
        event.workspace.session_root,
        run=run,
        command=event.call.command,
        started=started,
        ended=str(time.time_ns()),
        exit_code=str(outcome.exit_code) if is_known and outcome.exit_code is not None else "",
        counts=_lines_with_counts(outcome.error or outcome.output),
    )


def _lines_with_counts(output: str) -> str:
    """The last lines that may be a runner's summary."""
    lines = [line for line in output[-20_000:].split("\n") if any(word in line for word in COUNT_HINTS)]
    return disk.decode("\n".join(lines).encode("utf-8", "replace")[-MAX_BYTES:], "ignore")
