"""Compaction in one of its modes. The rules always run; a model only adds to them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from harness import UserError
from harness.memory.compact import Report, compact
from harness.workspace import Workspace

if TYPE_CHECKING:
    from harness.memory.backlog import Streams

MODES = ("auto", "mmx", "rules", "dry-run")


def compact_in(workspace: Workspace, root: str, mode: str = "") -> tuple[str, Report]:
    """What was used, in words, and the result. By default the mode is the configured one."""
    config = workspace.config(root)
    if config.is_off("memory.enable"):
        raise UserError("memory is off here. Set memory.enable = true to compact.")
    mode = mode or config.text("memory.mode")
    if mode not in ("auto", "mmx"):
        is_dry = mode == "dry-run"
        return "rules" + " (dry run: nothing is written)" * is_dry, compact(workspace, root, dry_run=is_dry)
    from harness.memory import mmx

    problem = mmx.unavailable(workspace.env)

    def extra(events: Streams) -> list[tuple[str, str]]:
        nonlocal problem
        if not problem:
            try:
                return mmx.propose(workspace.env, events)
            except UserError as error:
                problem = str(error)
        refuse_if_required()
        return []

    def refuse_if_required() -> None:
        if problem and mode == "mmx":
            raise UserError(f"{problem} The events are still pending: try again, or run `harness compact rules`.")

    refuse_if_required()
    report = compact(workspace, root, extra)
    return f"rules, because {problem}" if problem else "mmx", report
