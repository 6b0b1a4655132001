"""Compaction in one of its modes. The rules always run; a model only adds to them."""

from __future__ import annotations

from harness import UserError
from harness.memory import mmx
from harness.memory.backlog import Streams
from harness.memory.compact import Report, compact
from harness.workspace import Workspace

MODES = ("auto", "mmx", "rules", "dry-run")


def compact_in(workspace: Workspace, root: str, mode: str = "") -> tuple[str, Report]:
    """Compact, by default in the configured mode. Returns what was used, in words, and the result."""
    config = workspace.config(root)
    config.check_enabled("memory")
    mode = mode or config.text("memory.mode")
    if mode == "dry-run":
        return "rules (dry run: nothing is written)", compact(workspace, root, dry_run=True)
    if mode in ("auto", "mmx"):
        return _compact_with_model(workspace, root, is_required=mode == "mmx")
    return "rules", compact(workspace, root)


def _compact_with_model(workspace: Workspace, root: str, is_required: bool) -> tuple[str, Report]:
    problem = mmx.unavailable(workspace)

    def propose(events: Streams) -> list[tuple[str, str]]:
        nonlocal problem
        if not problem:
            try:
                return mmx.propose(workspace, events)
            except UserError as error:
                problem = str(error)
        refuse_if_required()
        return []

    def refuse_if_required() -> None:
        if problem and is_required:
            raise UserError(f"{problem} The events are still pending: try again, or run `harness compact rules`.")

    refuse_if_required()
    report = compact(workspace, root, propose)
    return f"rules, because {problem}" if problem else "mmx", report
