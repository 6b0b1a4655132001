"""Whether a goal's branch is merged."""

from __future__ import annotations

from harness.workspace.branches import HEADS, bases, reflogs, tips
from harness.workspace.merged import EMPTY, landed, only_caught_up
from harness.workspace.repository import Repository


def merged_into(repository: Repository, branch: str, start: str) -> str:
    """The ref of the base that has the work of the branch; empty if none has, or it is still at `start`."""
    return merged_branches(repository, [(branch, start)]).get((branch, start), "")


def merged_branches(repository: Repository, branches: list[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """`merged_into` for each branch and start that is merged. Git is asked as often for all as for one."""
    refs = {(branch, start): HEADS + branch for branch, start in branches if not repository.protects(branch)}
    commit_of = tips(repository) if refs else {}
    moved = {(branch, start): ref for (branch, start), ref in refs.items() if commit_of.get(ref) not in (None, start)}
    landings = landed(repository, dict.fromkeys(moved.values(), bases(repository))) if moved else {}
    base_of = {ref: base for ref, (base, how) in landings.items() if how != EMPTY}
    moves = reflogs(repository, set(base_of))
    merged = {ref for ref in base_of if not only_caught_up(repository, moves.get(ref, []))}
    return {branch: base_of[ref] for branch, ref in moved.items() if ref in merged}
