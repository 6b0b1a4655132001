"""All that a call puts at stake, which undo saves; and the rule that asks when that is too much."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Delete, Git, Write
from harness.guard.rules.model import ASK, OVERWRITING, Finding, Rule
from harness.workspace import Inquiry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.model import Effect
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository

MAX_FILES = 10_000
REVERSIBLE = ("Edit", "MultiEdit")  # the call itself holds the old text


class AtRisk:
    """`files` are only copies. `staged` are the work trees whose index is reset, with the pathspecs.

    `refs` are commits that lose their last name: the repository, `branch`, `reset` or `stash`, and the name.
    `deleted` are the paths that the call removes.
    """

    def __init__(self) -> None:
        self.files: dict[str, Effect] = {}
        self.staged: list[tuple[Repository, list[str]]] = []
        self.refs: list[tuple[Repository, str, str]] = []
        self.deleted: set[str] = set()

    def excess(self, workspace: Workspace) -> str:
        """How far this is past what undo takes, for a message; empty if it fits."""
        if len(self.files) > MAX_FILES:
            return f"more than {MAX_FILES:,} files"
        size = sum(map(disk.size, self.files))
        limit = min(workspace.config().number(key) for key in ("undo.max_snapshot_mb", "undo.max_total_mb"))
        return f"{size / (1 << 20):,.1f} MB, against a limit of {limit}" if size > limit << 20 else ""


def at_stake(effects: list[Effect], workspace: Workspace) -> AtRisk:
    stakes = AtRisk()
    hit: dict[str, Effect] = {}
    moves = []
    earlier: list[Git] = []  # what staged, stashed or dropped a stash before
    for effect in effects:
        if isinstance(effect, Delete) and effect.moved_to:
            moves.append(effect)
        elif isinstance(effect, Delete):
            hit.setdefault(effect.path, effect)
            stakes.deleted.add(effect.path)
        elif isinstance(effect, Write):
            if effect.how in OVERWRITING and not effect.tree and effect.by not in REVERSIBLE:
                if disk.kind(effect.path) or effect.path in (move.moved_to for move in moves[-100:]):
                    hit.setdefault(effect.path, effect)
        elif isinstance(effect, Git) and _can_lose_work(effect):
            from harness.guard.rules.losses import add_git_stakes

            add_git_stakes(stakes, effect, earlier, workspace)
        if isinstance(effect, Git) and (effect.kind in ("stage", "stash") or effect.verb == "stash"):
            earlier.append(effect)
    # A move loses nothing, unless its new place is wiped later, is scratch, or is given back to what it replaced.
    wiped = {folder for path in hit for folder in _at_or_above(path)} if moves else set()
    for move in moves:
        if move.moved_to in wiped or any(each in hit for each in _at_or_above(move.moved_to)):
            hit.setdefault(move.path, move)
        elif workspace.is_scratch(move.moved_to) or stakes.files:
            hit.setdefault(move.path, move)
    existing = [path for path in hit if UNKNOWN not in path and disk.kind(path)]
    if existing:
        from harness.workspace.only_copy import only_copies

        inquiry = Inquiry(workspace)
        lost = only_copies(workspace, existing)
        inquiry.dismiss()  # without git, every file counts as an only copy, and is saved
        for path in lost:
            stakes.files.setdefault(path, next(hit[each] for each in _at_or_above(path) if each in hit))
    return stakes


def _can_lose_work(effect: Git) -> bool:
    return effect.kind == "discard" or effect.verb == "reset"


def _at_or_above(path: str) -> Iterator[str]:
    while path != "/":
        yield path
        path = disk.parent(path)
    yield path


def too_large(effects: list[Effect], workspace: Workspace) -> Iterator[Finding]:
    if workspace.config().is_off("undo.enable"):
        return
    inquiry = Inquiry(workspace)
    stakes = workspace.stakes = at_stake(effects, workspace)
    if inquiry.trouble:
        discard = next(effect for effect in effects if isinstance(effect, Git) and _can_lose_work(effect))
        what = f"discard work that cannot be saved first, so there will be no undo: {inquiry.trouble}"
        inquiry.dismiss()
        yield Finding(discard, what)
    excess = stakes.excess(workspace) if stakes.files else ""
    if excess:
        from harness.guard.rules.losses import listed

        what = f"destroy the only copy of {listed(workspace, stakes.files)}: {excess}, so there will be no undo"
        yield Finding(next(iter(stakes.files.values())), what)


KINDS = "write delete discard move-branch"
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
