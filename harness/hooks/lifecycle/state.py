"""The plan's summary at a session's start, the project's state, and a paragraph for the log at its end."""

from __future__ import annotations

from harness.base import disk, times
from harness.base.store import Store
from harness.clients import PLAN
from harness.hooks.lifecycle.state_paths import keeps_state, path_of, save
from harness.plans import active_plan
from harness.text.private_parts import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.clients import Event

STARTED = "session started "
# The fields before the path in each kind of line of `git status --porcelain=v2`.
STATUS_FIELDS = {"1": 8, "u": 10, "?": 1}
MAX_FILES, MAX_NAMED = 100, 5


def tell_plan(event: Event) -> None:
    plan = active_plan(event.workspace, event.workspace.current_root)
    if plan and plan.tasks and event.text("source") != "resume":  # the conversation still has it
        event.tell(plan.summary(), PLAN)


@keeps_state
def monitor(event: Event) -> None:
    state = _state(event)
    save(event.workspace, "state.session_file", state)
    if event.hook != "session-end" and state["session"] and not _start(event)[0]:
        event.marks.add([f"{STARTED}{state['time']} {state['commit']}"])


@keeps_state
def summarise(event: Event) -> None:
    workspace, state = event.workspace, _state(event)
    started, first_commit = _start(event)
    repository = workspace.repository(state["root"])
    sentences = [f"Started {started}."] if started else []
    if repository:
        sentences.append(f"On {state['branch'] or 'a detached HEAD'} at {state['commit'][:7] or 'no commit'}.")
        if started and first_commit != state["commit"]:
            span = f"{first_commit}..HEAD" if first_commit else "HEAD"
            subjects = repository.names("log", "-z", "--no-show-signature", "--format=%s", span, "--")
            sentences.append(_listed("New commits", subjects, len(subjects)))
        if state["uncommitted"] is not None:
            sentences.append(_listed("Uncommitted files", state["files"], state["uncommitted"]))
    else:
        sentences.append(f"In {workspace.show(state['root'])}, which is no git repository.")
    if state["plan"]:
        sentences.append(state["plan"])
    heading = f"## {state['time']} {one_line(state['session'], 40)}".rstrip()
    log = disk.parent(path_of(workspace, "state.session_file", create=True)) + "/session-log.md"
    Store(workspace.home).log(log, f"{heading}\n\n{' '.join(sentences)}\n")


def _state(event: Event) -> dict[str, Any]:
    """What git cannot say in time is null."""
    root = event.workspace.current_root
    repository, plan = event.workspace.repository(root), active_plan(event.workspace, root)
    status = repository.git("status", "--porcelain=v2", "--branch", "--no-renames", "-z") if repository else None
    lines = (status or "").split("\0")
    headers = {line.split(" ")[1]: line.split(" ", 2)[2] for line in lines if line.startswith("# ")}
    files = [line.split(" ", STATUS_FIELDS[line[0]])[-1] for line in lines if line[:1] in STATUS_FIELDS]
    return {
        "time": times.stamp(),
        "session": event.text("session_id"),
        "root": root,
        "branch": repository.checkout().branch if repository else "",
        "commit": headers.get("branch.oid", "").replace("(initial)", ""),
        "upstream": headers.get("branch.upstream", ""),
        "uncommitted": None if status is None else len(files),
        "files": files[:MAX_FILES],
        "plan": one_line(plan.summary(), 600) if plan and plan.tasks else "",
    }


def _start(event: Event) -> tuple[str, str]:
    """When this session started, and at which commit."""
    mark = next((mark for mark in event.marks.kept() if mark.startswith(STARTED)), "")
    moment, _, commit = mark[len(STARTED) :].partition(" ")
    return moment, commit


def _listed(label: str, names: list[str], count: int) -> str:
    shown = "; ".join([one_line(name, 80) for name in names[:MAX_NAMED]] + ["…"] * (count > MAX_NAMED))
    return f"{label}: {count} ({shown})." if count else f"{label}: none."
