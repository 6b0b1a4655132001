"""Who does the work: the mode, and each worker's model."""

from __future__ import annotations

from harness.plans import Task

SOLO, PARALLEL, BREEZING = "Solo", "Parallel", "Breezing"
WORKERS = 3  # at once, unless the user says otherwise


def mode_for(tasks: list[Task]) -> str:
    return SOLO if len(tasks) < 2 else PARALLEL if len(tasks) < 4 else BREEZING


def model_for(task: Task) -> str:
    """The `model` of the task's worker. Empty keeps the session's."""
    return ""
