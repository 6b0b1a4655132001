"""Store a run of the tests that the hooks saw, with the tree that it ran on or the reason why it is no evidence."""

from __future__ import annotations

import json
import os
import time

from harness.base import disk
from harness.base.store import Store, digest
from harness.clients import Event
from harness.guard.effects.model import UNKNOWN
from harness.guard.runs.command_line import SET_UP, Step, steps_of
from harness.guard.runs.suites import hidden_failures, hidden_status, suite_of
from harness.text.runners import NODE, PYTHON
from harness.workflow import PENDING
from harness.workflow.evidence import records
from harness.workflow.evidence.output import Output
from harness.workflow.evidence.own_code import foreign_code
from harness.workflow.evidence.records import CHANGES_KEPT, Record
from harness.workflow.evidence.tree import fingerprint, manifest
from harness.workspace import Workspace
from harness.workspace.redactor import redactor_for
from harness.workspace.repository import Repository

SECOND = 10**9
WAIT_NS = 20 * SECOND
MAX_START_BYTES = 1 << 28
# What may follow the tests. Anything else might remove a file, which leaves no time stamp to tell by.
HARMLESS = frozenset(
    "echo printf true cat head tail tee grep wc ls ruff mypy pyright flake8 eslint tsc harness".split()
)
HARMLESS_ACTIONS = frozenset("add commit status diff log push lint typecheck vet clippy".split())
NO_LOG = "The hooks saw this run. Its output is in the session's transcript.\n"


def wait_for_runs(workspace: Workspace) -> None:
    """Wait until the runs that have just ended are stored."""
    folder = Store(workspace.home).path(PENDING)
    for path in [f"{folder}/{name}" for name in disk.entries(folder)]:
        while 0 <= time.time_ns() - disk.modified(path) < WAIT_NS:
            time.sleep(0.02)


def store(event: Event) -> None:
    run = event.requested("run")
    if not run:
        _keep_start(event)
    if not run.isalnum():
        return
    try:
        if record := _record(event):
            records.save(event.workspace, record, NO_LOG)
    finally:
        disk.remove(Store(event.workspace.home).path(f"{PENDING}/{run}"))


def _keep_start(event: Event) -> None:
    """Keep what the files held as the run began, since a formatter among the tests may write them again unchanged."""
    _, repository = _steps_and_repository(event)
    if repository:
        started, entries = int(event.requested("started")), manifest(repository)
        untouched = {name: entries[name] for name in entries if _changed_at(f"{repository.root}/{name}") < started}
        start = json.dumps({"started": started, "entries": untouched})
        Store(event.workspace.home).cache(_start_name(repository), start.encode())


def _rewritten_or_untouched(repository: Repository, entries: dict[str, str], started: int) -> set[str]:
    """The names that are known to hold what they held as the run began."""
    store = Store(repository.workspace.home)
    start = store.record(f"cache/{_start_name(repository)}", MAX_START_BYTES, started=int, entries=dict)
    before = start["entries"] if start.get("started") == started else {}
    return {name for name, entry in entries.items() if before.get(name) == entry}


def _start_name(repository: Repository) -> str:
    return f"test-starts/{digest(repository.root)}.json"


def _steps_and_repository(event: Event) -> tuple[list[Step], Repository | None]:
    workspace = event.workspace
    steps = steps_of(event.requested("command"), workspace.real(workspace.cwd), workspace.env)
    return steps, _repository_of(workspace, [suite.folder for suite in map(suite_of, steps) if suite])


def _record(event: Event) -> Record | None:
    workspace, command = event.workspace, event.requested("command")
    steps, repository = _steps_and_repository(event)
    if not repository:
        return None
    entries = manifest(repository)  # at once, before the agent's next edit
    started, ended = int(event.requested("started")), int(event.requested("ended"))
    changed = _changed_since(repository, entries, started, ended)
    counts, exit_code = _counts(event.requested("counts")), event.requested("exit_code")
    tests = list(filter(suite_of, steps))
    doubt = _doubt(steps, tests, exit_code, counts) or foreign_code(repository, list(entries), tests)
    return Record(
        id=event.requested("run"),
        started=started / SECOND,
        seconds=(ended - started) / SECOND,
        task="",
        plan="",
        command=redactor_for(workspace).command(command),
        root=repository.root,
        folder=os.path.relpath(workspace.real(workspace.cwd), repository.root),
        branch=repository.checkout().branch,
        commit=repository.commit("HEAD"),
        tree=fingerprint(entries),
        changed=changed[:CHANGES_KEPT],
        exit_code=int(exit_code or records.UNKNOWN_EXIT),
        counts=counts,
        doubt=redactor_for(workspace).text(str(doubt or "")),
    )


def _repository_of(workspace: Workspace, folders: list[str]) -> Repository | None:
    """The one work tree that all the folders are in."""
    if not all(UNKNOWN not in folder and os.path.isdir(folder) for folder in folders):
        return None
    roots = {workspace.work_tree(workspace.real(folder)) for folder in folders}
    return workspace.repository(roots.pop()) if len(roots) == 1 and "" not in roots else None


def _counts(lines: str) -> dict[str, int]:
    output = Output()
    output.add(1, lines.encode("utf-8", "replace") + b"\n")
    return output.counts.result()


def _doubt(steps: list[Step], tests: list[Step], exit_code: str, counts: dict[str, int]) -> str:
    """Why the call's exit code says nothing of its tests; empty if it does."""
    if hidden := hidden_status(tests):
        return hidden
    if not exit_code:
        return "it ran in the background or was cut short, or this client does not report exit codes"
    others = [step for step in steps if step not in tests and step.words and step.program not in SET_UP]
    if exit_code != "0":
        return "another command of the same call may be what failed" if others and not counts.get("failed") else ""
    if hidden := hidden_failures(tests, counts):
        return hidden
    if not all(_is_harmless(step) for step in steps[steps.index(tests[0]) :] if step in others):
        return "a later command of the same call may have changed the tree"
    return "no test ran" if counts.get("passed") == 0 and all(map(_sums_up_once, tests)) else ""


def _sums_up_once(step: Step) -> bool:
    """Cargo and others count each package apart, and the hooks pass on only the last of those lines."""
    suite = suite_of(step)
    return bool(suite and suite.family in (PYTHON, NODE))


def _is_harmless(step: Step) -> bool:
    action = next((word for word in step.words[1:] if word != "run"), "")
    return step.program in HARMLESS or action in HARMLESS_ACTIONS


def _changed_since(repository: Repository, entries: dict[str, str], started: int, ended: int) -> list[str]:
    """The files that changed once the call had started. After its end, a folder's change may be a file's removal."""
    root, folders = repository.root, {os.path.dirname(name) or "." for name in entries}
    in_doubt = entries.keys() - _rewritten_or_untouched(repository, entries, started)
    changed = [name for name in in_doubt if _changed_at(f"{root}/{name}") >= started]
    return sorted(changed or [f"{name}/" for name in folders if _changed_at(f"{root}/{name}") > ended])


def _changed_at(path: str) -> int:
    moment = disk.changed(path)
    return moment if moment % SECOND else moment + SECOND  # some disks keep only seconds
