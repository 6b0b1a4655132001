"""The one complexity score, of a task or of several."""

from __future__ import annotations

import re

from harness.base import disk
from harness.base.store import Store
from harness.memory.pages import load
from harness.plans.model import Plan, Task
from harness.workflow.claims import normal
from harness.workspace import Workspace
from harness.workspace.projects import data_folder

FAILURES = "failed-tasks.json"  # kept by `evidence collect`, so that scoring reads no run
SENSITIVE, STRUCTURAL, FAILED = "security/ or guardrails/", "architecture or migration", "an earlier failure"
STRUCTURAL_WORDS = ("architectur", "rearchitect", "re-architect", "migrat", "架构", "迁移", "アーキテクチャ", "移行")
SHORTEST_TITLE = 12  # a shorter one turns up in memory by chance


def parts_of(tasks: list[Task], failed: set[str]) -> dict[str, int]:
    """The parts that apply, with their points. The score is their sum."""
    files = {normal(path) for task in tasks for path in task.files}
    text = "\n".join(" ".join([task.title, *task.tags, *task.files]) for task in tasks).lower().replace("\\", "/")
    parts = (
        ("two or more tasks", 1, len(tasks) >= 2),
        ("five or more files", 2, len(files) >= 5),
        ("core/", 3, _has_word(text, "core/")),
        (SENSITIVE, 3, _has_word(text, "security/", "guardrails/")),
        (STRUCTURAL, 8, _has_word(text, *STRUCTURAL_WORDS)),
        (FAILED, 3, any(task.id in failed for task in tasks)),
    )
    return {name: points for name, points, applies in parts if applies}


def _has_word(text: str, *starts: str) -> bool:
    """Whether a word opens with one of `starts`. `hard-core/` is not `core/`, and immigration is no migration."""
    for start in starts:
        joiners = "-_." if start.endswith("/") else ""
        for before in text.split(start)[:-1]:
            last = before[-1:] or " "
            if not start.isascii() or not ((last.isascii() and last.isalnum()) or last in joiners):
                return True
    return False


def described(parts: dict[str, int]) -> str:
    return f"{sum(parts.values())} ({', '.join(f'{name} +{n}' for name, n in parts.items()) or 'no part applies'})"


def failed_tasks(workspace: Workspace, root: str, plan: Plan) -> set[str]:
    """The ids that have a failed run, or that a pitfall in memory names by id or by title."""
    folder = data_folder(workspace, root)
    listed = Store(workspace.home).record(f"{folder}/{FAILURES}").get(disk.relative(plan.path, root))
    failed = set(map(str, listed)) if isinstance(listed, list) else set()
    if disk.kind(f"{folder}/context") and not workspace.config(root).is_off("memory.enable"):
        failed.update(_named_by_pitfalls(folder, plan))
    return failed


def _named_by_pitfalls(folder: str, plan: Plan) -> set[str]:
    text = "\n".join(entry.text for entry in load(folder, ("pitfalls",), warnings=[])).lower()
    if not text:
        return set()
    named = set(re.findall(r"task[ =]([\w.#-]*\w)", text))
    quoted = _found_in(text, {task.title.lower() for task in plan.tasks if len(task.title) >= SHORTEST_TITLE})
    return {task.id for task in plan.tasks if task.id.lower() in named or task.title.lower() in quoted}


def _found_in(text: str, titles: set[str]) -> set[str]:
    """The titles that the text holds, found in one pass however many there are."""
    lengths: dict[str, set[int]] = {}
    for title in titles:
        lengths.setdefault(title[:SHORTEST_TITLE], set()).add(len(title))
    pieces = (text[at : at + n] for at in range(len(text)) for n in lengths.get(text[at : at + SHORTEST_TITLE], ()))
    return titles.intersection(pieces)
