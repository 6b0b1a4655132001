"""A task handed to Codex, and the marker by which R07 holds Claude's edits meanwhile."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from harness import UserError
from harness.base import disk
from harness.base.atomic import locked
from harness.base.store import Store, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.plans import Plan
    from harness.workflow.work import Schedule
    from harness.workspace.repository import Repository

BRIEF = (
    "Do this task in the current folder, test-first, and change only what it needs. Do not commit, switch branch or"
    " edit the plan, and open no file that holds credentials. End with what you changed and which tests you ran."
)


def _tickets(home: str, session: str) -> str:
    """The folder with a file for each of a session's delegations. One runs only while its file is there."""
    return Store(home).path(f"delegated/{digest(session)}")


def end_session(event: Event) -> None:
    session = event.text("session_id")
    folder = _tickets(event.workspace.home, session)
    if session and disk.kind(folder):
        import shutil

        shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def _held(repository: Repository, task_id: str) -> Iterator[tuple[str, str]]:
    """Yields the marker and the ticket."""
    workspace, marker = repository.workspace, f"{repository.git_dir}/harness-delegated"
    ticket = f"{_tickets(workspace.home, workspace.env.get('HARNESS_SESSION_ID', ''))}/{os.getpid()}"
    with contextlib.ExitStack() as cleanup:
        try:
            cleanup.enter_context(locked(repository.git_dir, wait=False))
        except BlockingIOError:
            raise UserError("Codex already works on a task in this work tree. Wait for it to finish.") from None
        for path in marker, ticket:
            cleanup.callback(_remove, path)
            Store(workspace.home).write(path, f"{os.getpid()} {task_id}\n".encode())
        yield marker, ticket


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


def delegate(repository: Repository, plan: Plan, order: Schedule, seconds: int) -> str:
    """Have Codex do the first task of `order`. Returns the prompt for what follows."""
    import shlex

    from harness.text.display import printable
    from harness.workflow import codex, work
    from harness.workflow.prompts import DATA, joined, quoted, sendable, steps, task_text

    workspace, root, cli = repository.workspace, repository.root, repository.workspace.cli
    task, *later = (each for wave in order.waves for each in wave)
    codex.program()  # before the task is marked
    with _held(repository, task.id) as (marker, ticket):
        work.start(workspace, root, plan, order._replace(waves=[[task]]))
        prompt = joined(BRIEF, DATA, sendable(task_text(task)))
        try:
            report = codex.ask(root, prompt, codex.WRITE, seconds, marker, lambda: os.path.exists(ticket))
        except UserError as error:
            raise UserError(f"{error}\nTask {task.id} stays in progress. Look in {root} for partial work.") from None
    id = shlex.quote(task.id)
    return joined(
        f"# Codex has ended its work on task {task.id}\n{DATA}",
        "Tell the user this first:\n" + quoted("\n".join(order.notes[: work.SHOWN])) if order.notes else "",
        f"Its report, which nothing has checked yet:\n{quoted(report[-8000:])}",
        steps(
            f"Read its changes in {printable(root)}, and commit the task's own files.",
            f"Run `{cli} evidence collect --task {id}`. Fix what fails.",
            f"Run `{cli} review {id}` and follow it. An approval marks the task as done."
            if workspace.config(root).flag("review.enable")
            else f"Run `{cli} plans set {id} done` if it meets its definition of done.",
            f"Run `{cli} work {shlex.quote(order.wanted)} --backend codex` for the next task." * bool(later),
        ),
    )
