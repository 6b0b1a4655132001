"""All that a call puts at risk, which undo saves; and the rule that asks when that is too much."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import RISKY_KINDS, UNKNOWN, Delete, GitEffect, Write
from harness.guard.rules.model import ASK, OVERWRITING, AtRisk, Finding, Rule
from harness.workspace import Inquiry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.model import Effect
    from harness.guard.rules.model import JudgedCall
    from harness.workspace import Workspace

MAX_FILES = 10_000
RECENT_MOVES = 100  # a write is compared with no more of them, so that the time stays linear
REVERSIBLE = ("Edit", "MultiEdit")  # the call itself holds the old text


def what_is_at_risk(call: JudgedCall) -> AtRisk | None:
    """What the call would destroy; None if undo is turned off."""
    if call.known_risk is None and not call.workspace.config().is_off("undo.enable"):
        call.known_risk = AtRisk()  # kept first, so that work which crashed is not tried again
        _work_out(call.known_risk, call.effects, call.workspace)
    return call.known_risk


def _work_out(risk: AtRisk, effects: list[Effect], workspace: Workspace) -> None:
    inquiry = Inquiry(workspace)
    if any(map(_is_discard_or_reset, effects)):
        from harness.guard.rules.git_risks import add_git_risks

        add_git_risks(risk, effects, workspace)
    risk.blind_spot = inquiry.blind_spot
    destroyed, moves = _destroyed_and_moved(effects)
    risk.deleted = {effect.path for effect in effects if isinstance(effect, Delete) and not effect.moved_to}
    if moves:
        _add_lossy_moves(destroyed, moves, workspace, after_discard=bool(risk.files))
    _add_only_copies(risk, destroyed, workspace)
    inquiry.dismiss()  # without git, every file counts as an only copy, and is saved
    risk.excess = _excess(risk.files, workspace) if risk.files else ""


def _is_discard_or_reset(effect: Effect) -> bool:
    if not isinstance(effect, GitEffect):
        return False
    from harness.guard.effects.git_effects import can_lose_work

    return can_lose_work(effect)


def _destroyed_and_moved(effects: list[Effect]) -> tuple[dict[str, Effect], list[Delete]]:
    """The paths that are deleted or overwritten, each with the first effect that does it; and the moves."""
    destroyed: dict[str, Effect] = {}
    moves: list[Delete] = []
    for effect in effects:
        if isinstance(effect, Delete) and effect.moved_to:
            moves.append(effect)
        elif isinstance(effect, Delete) or (isinstance(effect, Write) and _overwrites(effect, moves)):
            destroyed.setdefault(effect.path, effect)
    return destroyed, moves


def _overwrites(write: Write, moves: list[Delete]) -> bool:
    if write.how not in OVERWRITING or write.tree or write.by in REVERSIBLE:
        return False
    return bool(disk.kind(write.path)) or any(move.moved_to == write.path for move in moves[-RECENT_MOVES:])


def _add_lossy_moves(
    destroyed: dict[str, Effect], moves: list[Delete], workspace: Workspace, after_discard: bool
) -> None:
    """Add the moves that lose a file: its new place is wiped later, is scratch, or may be discarded by git."""
    wiped = {folder for path in destroyed for folder in _at_or_above(path)}
    for move in moves:
        is_wiped = move.moved_to in wiped or any(place in destroyed for place in _at_or_above(move.moved_to))
        if is_wiped or workspace.is_scratch(move.moved_to) or after_discard:
            destroyed.setdefault(move.path, move)


def _add_only_copies(risk: AtRisk, destroyed: dict[str, Effect], workspace: Workspace) -> None:
    existing = [path for path in destroyed if UNKNOWN not in path and disk.kind(path)]
    if not existing:
        return
    from harness.workspace.only_copy import only_copies

    for path in only_copies(workspace, existing):
        risk.files.setdefault(path, next(destroyed[place] for place in _at_or_above(path) if place in destroyed))


def _excess(files: dict[str, Effect], workspace: Workspace) -> str:
    if len(files) > MAX_FILES:
        return f"more than {MAX_FILES:,} files"
    size = sum(map(disk.size, files))
    limit = workspace.config().snapshot_megabytes()
    if size <= limit << 20:
        return ""
    from harness.text.counts import megabytes

    return f"{megabytes(size)}, against a limit of {limit}"


def _at_or_above(path: str) -> list[str]:
    return [path, *disk.folders_above(path)]


def too_large(call: JudgedCall) -> Iterator[Finding]:
    risk = what_is_at_risk(call)
    if risk and risk.blind_spot:
        what = f"discard work that cannot be saved first, so there will be no undo: {risk.blind_spot}"
        yield Finding(next(filter(_is_discard_or_reset, call.effects)), what)
    if risk and risk.excess:
        from harness.guard.rules.losses import listed

        what = f"destroy the only copy of {listed(call.workspace, risk.files)}: {risk.excess}, so there will be no undo"
        yield Finding(next(iter(risk.files.values())), what)


KINDS = " ".join(RISKY_KINDS)
RULES = [
    Rule(
        id="no-undo",
        subject="Losing an only copy that is too large for undo",
        verdict=ASK,
        check=too_large,
        why="What undo does not hold cannot be brought back.",
        stops=(("feature", "rm big.bin", "dd if=/dev/null of=big.bin bs=1048576 seek=101"),),
        passes=(("feature", "mv big.bin old.bin", "dd if=/dev/null of=big.bin bs=1048576 seek=101"),),
    )
]
