"""The plan's summary at a session's start, the project's state, and a paragraph for the log at its end."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from harness.base import disk, times
from harness.base.session_notes import NoteKind
from harness.base.store import Store
from harness.clients import PLAN, Event
from harness.hooks.lifecycle.state_paths import keeps_state, path_of, save
from harness.plans.active import active_plan
from harness.text.counts import and_more
from harness.text.inert import inert
from harness.workspace.redactor import Redactor, redactor_for
from harness.workspace.repository import Repository
from harness.workspace.status import read_status

STARTED = NoteKind("started")  # when, and at which commit
MAX_FILES, MAX_NAMED = 100, 5


class State(NamedTuple):
    """The content of the session file."""

    time: str
    session: str
    root: str
    branch: str = ""
    commit: str = ""
    upstream: str = ""
    uncommitted: int | None = None  # None where git cannot say in time
    files: tuple[str, ...] = ()
    plan: str = ""


def tell_plan(event: Event) -> None:
    plan = active_plan(event.workspace, event.workspace.current_root)
    if plan and plan.tasks and event.source != "resume":  # the conversation still has it
        event.tell("\n".join(map(inert, plan.summary().splitlines())), PLAN)


@keeps_state
def monitor(event: Event) -> None:
    state = _state(event)
    save(event.workspace, "state.session_file", {**state._asdict(), "files": list(state.files)})
    if event.hook != "session-end" and state.session and not event.notes.of(STARTED):
        event.notes.note(STARTED, f"{state.time} {state.commit}")


@keeps_state
def summarise(event: Event) -> None:
    workspace, state = event.workspace, _state(event)
    started, _, first_commit = next(iter(event.notes.of(STARTED)), "").partition(" ")
    repository, redactor = workspace.repository(state.root), redactor_for(workspace)
    sentences = [f"Started {started}."] if started else []
    if repository:
        sentences.append(f"On {state.branch or 'a detached HEAD'} at {state.commit[:7] or 'no commit'}.")
        if started and first_commit != state.commit:
            sentences.append(_new_commits(repository, first_commit))
        if state.uncommitted is not None:
            sentences.append(_listed(redactor, "Uncommitted files", state.files, state.uncommitted))
    else:
        sentences.append(f"In {workspace.show(state.root)}, which is no git repository.")
    if state.plan:
        sentences.append(state.plan)
    heading = f"## {state.time} {redactor.line(state.session, 40)}".rstrip()
    log = disk.parent(path_of(workspace, "state.session_file", create=True)) + "/session-log.md"
    Store(workspace.home).log(log, f"{heading}\n\n{' '.join(sentences)}\n")


def _state(event: Event) -> State:
    root = event.workspace.current_root
    repository, plan = event.workspace.repository(root), active_plan(event.workspace, root)
    summary = redactor_for(event.workspace).line(plan.summary(), 600) if plan and plan.tasks else ""
    state = State(times.stamp(), event.caller.session, root, plan=summary)
    if not repository:
        return state
    branch, changes = repository.checkout().branch, read_status(repository)
    return state._replace(
        branch=branch,
        commit=repository.head_id() or repository.commit("HEAD"),
        upstream=repository.line("for-each-ref", "--format=%(upstream:short)", f"refs/heads/{branch}")
        if branch
        else "",
        uncommitted=None if changes is None else len(changes),
        files=tuple(change.name for change in (changes or [])[:MAX_FILES]),
    )


def _new_commits(repository: Repository, since: str) -> str:
    span = f"{since}..HEAD" if since else "HEAD"
    subjects = repository.names("log", "-z", "--no-show-signature", "--format=%s", span, "--")
    return _listed(redactor_for(repository.workspace), "New commits", subjects, len(subjects))


def _listed(redactor: Redactor, label: str, names: Sequence[str], count: int) -> str:
    shown = "; ".join([redactor.line(name, 80) for name in names[:MAX_NAMED]]) + and_more(count - MAX_NAMED, "; ")
    return f"{label}: {count} ({shown})." if count else f"{label}: none."
