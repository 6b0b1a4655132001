"""Saved sessions. This module decides when to save, on the per-call diet; the saving is imported elsewhere."""

from __future__ import annotations

import time

from harness.base import disk, quickjson
from harness.clients.usage import usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

SESSION, TRANSCRIPT = "HARNESS_SESSION_ID", "HARNESS_TRANSCRIPT"  # variables in the agent's shell
LEVELS = (90, 80)
MARK = "session "
COMPACTED = MARK + "compacted"


def saves_itself(event: Event) -> bool:
    transcript = event.text("transcript_path")
    return (
        bool(event.text("session_id"))
        and "\0" not in transcript
        and disk.kind(transcript, follow=True) == disk.FILE
        and not event.workspace.config().is_off("session.autoSave")
    )


def watch(event: Event) -> None:
    """Start a save when the context passes a level for the first time since a compaction, or when one is overdue."""
    if not saves_itself(event):
        return
    config, marks, now = event.workspace.config(), event.marks, int(time.time())
    kept = [mark for mark in marks.kept() if mark.startswith(MARK)]
    window = event.payload.get("context_window")
    tokens, written = usage(event.text("transcript_path"))
    size = window.get("context_window_size") if isinstance(window, dict) else written
    known, clock = _latest(kept, "window"), _latest(kept, "clock")
    size = size if isinstance(size, int) and size > 0 else known  # a prompt's payload has none
    new = [f"{MARK}window {size}"] if size != known else []
    while COMPACTED in kept:
        del kept[: kept.index(COMPACTED) + 1]
    percent = tokens * 100 // size if size else 0
    passed = [
        f"{level}%"
        for level in LEVELS
        if percent >= level and f"{MARK}{level}%" not in kept and not config.is_off(f"session.tokenThreshold{level}")
    ]
    interval = config.number("session.saveIntervalMinutes") * 60
    reason = passed[0] if passed else "interval" if clock and interval and now - clock >= interval else ""
    new += [MARK + level for level in passed] + [f"{MARK}clock {now}"] * bool(reason or not clock)
    if new:
        marks.add(new)
    if reason and new[-1] in marks.kept():  # with no mark kept, every call would start a save
        _save_detached(event, reason)


def at_session_end(event: Event) -> None:
    if saves_itself(event):
        _save_detached(event, "end")


def _latest(marks: list[str], name: str) -> int:
    values = [mark.rpartition(" ")[2] for mark in marks if mark.startswith(MARK + name)]
    return int(values[-1]) if values and values[-1].isdecimal() else 0


def _save_detached(event: Event, reason: str) -> None:
    from harness.base.background import detach

    workspace = event.workspace
    env = {"HOME": workspace.home, "PATH": workspace.env.get("PATH", ""), "CLAUDE_PROJECT_DIR": workspace.session_root}
    request = {key: event.text(key) for key in ("session_id", "transcript_path")}
    detach("session-save", env, quickjson.dumps({**request, "cwd": workspace.cwd, "trigger": reason}).encode())
