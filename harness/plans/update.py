"""Changing a task's state, and nothing else that shows. Not for the per-call path."""

from __future__ import annotations

import os
from pathlib import Path

from harness import UserError
from harness.base import atomic
from harness.base.lock import Lock
from harness.plans import markers, progress
from harness.plans.alignment import with_row
from harness.plans.model import Plan, Task
from harness.plans.parser import parse, saved_plan
from harness.plans.text import line_end, without_noise


def state_named(name: str) -> str:
    """The state for `done`, `in-progress` or any marker."""
    word = name.strip().lower().replace(" ", "-").replace("_", "-")
    if word in markers.SPELLINGS:
        return word
    for marker in (name.strip().lower(), f"cc:{word}", f"pm:{word}"):
        if marker in markers.STATES:
            return markers.STATES[marker]
    raise UserError(f"{name!r} is not a state. Use one of: {', '.join(markers.SPELLINGS)}.")


def set_state(plan: Plan, id: str, state: str) -> Task:
    """Change the task in the file as it is now, bring `plan` up to date, and return the task."""
    state = state_named(state)
    path = Path(plan.path)
    try:
        # The folder is what is locked: the file is replaced, and a lock file would litter the work tree.
        with Lock(str(path.resolve().parent)):
            vars(plan).update(vars(_change(path, id, state)))
    except OSError as error:
        raise UserError(f"Cannot update {error.filename or path}: {error.strerror}.") from error
    return plan.task(id)


def _change(path: Path, id: str, state: str) -> Plan:
    saved = saved_plan(str(path))
    text = saved.text
    plan = parse(text, str(path))
    task = _only_task(plan, id)
    if plan.progress_path:
        if task.state != state:
            _record(plan, task, state)
        return parse(text, str(path))
    lines = text.split(line_end(text))
    plain = without_noise(lines[task.line - 1])
    if (marked := _marked(plain, task, state, plan)) != plain:
        lines = with_row(lines, task.line - 1, marked)
    changed = line_end(text).join(lines)
    after = parse(changed, str(path))
    if _ids(after) != _ids(plan) or after.task(id).state != state:
        raise UserError(f"{path}:{task.line}: a marker here would not read back as meant. Edit the line by hand.")
    if changed != text:
        atomic.write_atomic(path, saved.as_bytes(changed))
    return after


def _only_task(plan: Plan, id: str) -> Task:
    task = plan.task(id)
    same = [str(other.line) for other in plan.tasks if other.id.lower() == task.id.lower()]
    if len(same) > 1:
        raise UserError(f"{plan.path} uses the id {task.id} on lines {', '.join(same)}. Give each task its own.")
    return task


def _ids(plan: Plan) -> list[str]:
    return [task.id for task in plan.tasks]


def _write(path: Path, text: str) -> None:
    atomic.write_atomic(path, text.encode("utf-8", "surrogateescape"))


def _marked(line: str, task: Task, state: str, plan: Plan) -> str:
    if task.box:
        line = _ticked(line, task.box, state in (markers.DONE, markers.ACCEPTED))
        if not task.marker and state in (markers.TODO, markers.DONE):
            return line  # the box says it all
    if task.state == state:
        return line
    marker = markers.spelling(state, [other.marker for other in plan.tasks if other.marker])
    if not task.marker and task.in_table:
        marker = f" {marker}" if line[task.column] in " \t" else f" {marker} "
    elif not task.marker:
        marker = f" `{marker}`"
    return line[: task.column] + marker + line[task.column + len(task.marker) :]


def _ticked(line: str, box: int, is_done: bool) -> str:
    if is_done == (line[box] != " "):
        return line
    return line[:box] + ("x" if is_done else " ") + line[box + 1 :]


def _record(plan: Plan, task: Task, state: str) -> None:
    path = Path(plan.progress_path)
    text = (atomic.read_if_present(path) or b"").decode("utf-8", "surrogateescape")
    text = text or f"# SDD ledger — plan: {os.path.relpath(plan.path, path.parents[3])}\n"
    ending = "\r\n" if "\r\n" in text else line_end(text)
    lines = text.split(line_end(text))
    if state not in (markers.DONE, markers.ACCEPTED):  # superpowers skips a task that has any `complete` line
        for at, line in enumerate(lines):
            if progress.entry(line) in ((task.id.lower(), markers.DONE), (task.id.lower(), markers.ACCEPTED)):
                lines[at] = line.replace(":", ": reopened, was", 1)
    ignore = path.parents[1] / ".gitignore"
    if not ignore.exists():
        _write(ignore, "*\n")
    kept = line_end(text).join(lines) + (ending if lines[-1] else "")
    _write(path, f"{kept}Task {task.id}: {progress.WORDS[state]}{ending}")
