"""Which branches have landed."""

from __future__ import annotations

from harness.workspace import merged
from harness.workspace.branches import HEADS, bases, reflogs, split, tips
from harness.workspace.repository import Repository


def landed(project: Repository, pulled: set[str]) -> dict[str, str]:
    """Each branch whose own work is all in a base, with that base. `pulled` have a merged pull request."""
    found = merged.landed(project, _homes(project))
    unused = _unused(project, [ref for ref, (_, how) in found.items() if how == merged.CONTAINED], pulled)
    return {ref: base for ref, (base, how) in found.items() if how != merged.EMPTY and ref not in unused}


def _homes(project: Repository) -> dict[str, list[str]]:
    """For each branch, the bases that it may have landed on."""
    remote_of = {base: split(project, base)[0] for base in bases(project)}
    homes = {}
    for ref in tips(project):
        remote, _ = split(project, ref)
        if ref not in remote_of and (not remote or remote in project.remotes()):
            # A merge that was never pushed does not make the remote's branch a leftover.
            homes[ref] = [base for base in remote_of if remote in ("", remote_of[base])]
    return homes


def _unused(project: Repository, refs: list[str], pulled: set[str]) -> set[str]:
    """Those that never had a commit of their own: git calls a branch merged from the moment that it is made."""
    places = {ref: split(project, ref) for ref in refs}
    moves_of = reflogs(project, tips(project).keys() & {HEADS + name for _, name in places.values()})
    unused, unsure = set(), []
    for ref, (remote, name) in places.items():
        moves = moves_of.get(HEADS + name, [""])
        if any(move.startswith(merged.OWN_WORK) for move in moves):
            continue
        if not remote and merged.only_caught_up(project, moves) and not moves[-1].endswith(f"/{name}"):
            unused.add(ref)
        elif name not in pulled:
            unsure.append(ref)
    return unused | _on_mainline(project, unsure)


def _on_mainline(project: Repository, refs: list[str]) -> set[str]:
    """Those whose tip was made on a base, or came there by a fast-forward."""
    if not refs:
        return set()
    mainline = set(project.line("rev-list", "--first-parent", *bases(project), "--").split())
    commit_of = tips(project)
    return {ref for ref in refs if commit_of[ref] in mainline}


def deletable(project: Repository) -> set[str]:
    """The branches that `git branch -d` takes: it looks at the upstream, or else at HEAD, and knows no squash."""
    in_head = project.line("for-each-ref", "--format=%(refname)", "--merged=HEAD", HEADS).split("\n")
    lines = project.line("for-each-ref", "--format=%(refname) %(upstream:trackshort)", HEADS).split("\n")
    tracks = dict(line.partition(" ")[::2] for line in lines)
    return {ref for ref in in_head if not tracks.get(ref)} | {ref for ref in tracks if tracks[ref] in ("=", "<")}
