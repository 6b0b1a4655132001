"""Whether a branch's work is in a base: merged, rebased or squashed. Git is asked as often for all branches as for one.

A diff is named as `git diff-tree --stdin` takes it: a commit, and what to compare it with. Where git gives no answer,
nothing has landed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Dict, List

from harness.workspace.branches import HEADS, bases, tips
from harness.workspace.git import raw_diffs
from harness.workspace.repository import Repository

Doubts = Dict[str, List[str]]  # for each diff that may not have landed, the base's diffs that may hold it
# The base has the branch's very commits; it has their changes; or they add up to no change.
CONTAINED, COPIED, EMPTY = "contained", "copied", "empty"
OWN_WORK = ("commit", "cherry-pick", "revert", "am:")  # as the reflog calls it
MAX_OWN_COMMITS = 1000  # a branch that is further from a base was not squashed into it
MAX_COMPARED = 300  # commits of a base whose patches are compared with one diff
MAX_PATHSPECS = 10  # naming more files slows git down more than it spares
DIFF_TREE = ("diff-tree", "--stdin", "-r", "--root", "--always", "--no-renames", "--ignore-submodules=none")


def landed(repository: Repository, homes: dict[str, list[str]]) -> dict[str, tuple[str, str]]:
    """For each ref whose work is in one of its `homes`: that base, and how."""
    commit_of = tips(repository)
    pairs = [(ref, base) for ref, refs in homes.items() for base in refs if {ref, base} <= commit_of.keys()]
    found = _first_landings(repository, pairs, commit_of) if pairs else {}
    return {ref: found[ref] for ref in homes if ref in found}


def is_unmerged(repository: Repository, branch: str) -> bool:
    """Whether the branch is there, and neither the one that is checked out nor a base has its work."""
    ref = HEADS + branch
    if not branch or not repository.has_ref(ref):
        return False
    landings = landed(repository, {ref: [HEADS + repository.checkout().branch, *bases(repository)]})
    return all(how == EMPTY for _, how in landings.values())


def only_caught_up(repository: Repository, moves: list[str]) -> bool:
    """Whether a branch's reflog has it only follow a base since it was made, which git cannot tell from merged."""
    if not moves or not moves[-1].startswith("branch: Created") or any(move.startswith(OWN_WORK) for move in moves):
        return False
    merged = [move[len("merge ") :].partition(":")[0] for move in moves if move.startswith("merge ")]
    return all(repository.protects(name) or repository.protects(name.partition("/")[2]) for name in merged)


def _first_landings(
    repository: Repository, pairs: list[tuple[str, str]], commit_of: dict[str, str]
) -> dict[str, tuple[str, str]]:
    """For each ref, the first base that has its commits or, if none does, its changes."""
    graph = _Graph(repository, {commit_of[ref] for pair in pairs for ref in pair})
    found: dict[str, tuple[str, str]] = {}
    for ref, base in pairs:
        if graph.has(commit_of[base], commit_of[ref]):
            found.setdefault(ref, (base, CONTAINED))
    ends = {(ref, base): (commit_of[ref], commit_of[base]) for ref, base in pairs if ref not in found}
    outcomes = _outcomes(repository, graph, set(ends.values()))
    for (ref, base), pair in ends.items():
        if pair in outcomes:
            found.setdefault(ref, (base, outcomes[pair]))
    return found


class _Graph:
    """The history of some commits, back to where they all meet."""

    def __init__(self, repository: Repository, heads: set[str]) -> None:
        self.bit = {head: 1 << number for number, head in enumerate(sorted(heads))}
        self.reached = dict(self.bit)  # for each commit, the bits of the heads that have it
        self.parents: dict[str, list[str]] = {}  # children first
        self.tree: dict[str, str] = {}
        meeting = repository.line("merge-base", "--octopus", *self.bit)
        older = ["--not", f"{meeting}^@"] if meeting else []
        lines = repository.line("rev-list", "--date-order", "--format=%H %T %P", *self.bit, *older, "--").split("\n")
        for line in lines[1::2]:  # each follows a line "commit <id>"
            commit, self.tree[commit], *self.parents[commit] = line.split()
            for parent in self.parents[commit]:
                self.reached[parent] = self.reached.get(parent, 0) | self.reached[commit]
        self.age = {commit: number for number, commit in enumerate(self.parents)}

    def has(self, head: str, commit: str) -> bool:
        return bool(self.reached[commit] & self.bit[head])

    def diff(self, commit: str) -> str:
        return " ".join([commit, *self.parents[commit]])

    def since_fork(self, tip: str, base: str) -> tuple[str, set[str]]:
        """The latest commit that the two share, if there is one close enough, and the commits that only `tip` has."""
        own: set[str] = set()
        shared, ahead = set(), [tip]
        while ahead:
            commit = ahead.pop()
            if commit in own or commit not in self.parents:
                continue
            if self.has(base, commit):
                shared.add(commit)
            elif len(own) == MAX_OWN_COMMITS:
                return "", own
            else:
                own.add(commit)
                ahead += self.parents[commit]
        return min(shared, key=self.age.__getitem__, default=""), own


class _Work:
    """Diffs that together hold all that `tip` has and `base` lacks: one for a squash, or one for each commit."""

    def __init__(self, tip: str, base: str, diffs: list[str]) -> None:
        self.tip = tip
        self.base = base
        self.pair = (tip, base)
        self.diffs = diffs


def _outcomes(repository: Repository, graph: _Graph, pairs: set[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """EMPTY or COPIED, for those pairs of a tip and a base that are."""
    outcomes, works = {}, []
    for tip, base in pairs:
        fork, own = graph.since_fork(tip, base)
        if fork and graph.tree[fork] == graph.tree[tip]:
            outcomes[tip, base] = EMPTY
        elif fork and fork != base:
            works += [_Work(tip, base, [f"{tip} {fork}"]), _Work(tip, base, list(map(graph.diff, own)))]
    likely = _Comparison(repository, graph, works).likely_copies()
    outcomes.update({work.pair: COPIED for work, doubts in likely if not doubts})
    in_doubt = [(work, doubts) for work, doubts in likely if work.pair not in outcomes]
    return {**outcomes, **dict.fromkeys(_confirmed_by_patches(repository, in_doubt), COPIED)}


def _confirmed_by_patches(repository: Repository, in_doubt: list[tuple[_Work, Doubts]]) -> list[tuple[str, str]]:
    """The pairs for which each diff in doubt has its patch in one of the base's diffs."""
    wanted = {name for _, doubts in in_doubt for diff, others in doubts.items() for name in (diff, *others)}
    patches = _patches(repository, wanted)

    def is_copied(diff: str, others: list[str]) -> bool:
        return any(patches[diff] <= patches[other] for other in others)

    return [work.pair for work, doubts in in_doubt if patches and all(map(is_copied, doubts, doubts.values()))]


class _Comparison:
    """Branches' work against the bases' newer commits, going by the versions of files alone."""

    def __init__(self, repository: Repository, graph: _Graph, works: list[_Work]) -> None:
        self.graph = graph
        self.works = works
        self.ours = _files(repository, {diff for work in works for diff in work.diffs})
        names = {name for changed in self.ours.values() for name in changed}
        newer = self._newer_commits()
        self.theirs = _files(repository, set(map(graph.diff, newer)), names if len(names) <= MAX_PATHSPECS else ())
        self.touching: dict[str, list[str]] = {}  # by file, the bases' commits that change it
        self.leaving: dict[tuple[str, str], list[str]] = {}  # by file and version, those that leave it so
        for commit in newer if self.theirs else ():
            for name, version in self.theirs[graph.diff(commit)].items():
                self.touching.setdefault(name, []).append(commit)
                self.leaving.setdefault((name, version), []).append(commit)

    def _newer_commits(self) -> list[str]:
        """Those that a base has and one of its tips lacks."""
        graph = self.graph
        tips_of: dict[str, int] = {}  # for each base, the bits of its tips
        for work in self.works:
            tips_of[work.base] = tips_of.get(work.base, 0) | graph.bit[work.tip]
        return [
            commit
            for commit in graph.parents
            if any(graph.has(base, commit) and bits & ~graph.reached[commit] for base, bits in tips_of.items())
        ]

    def likely_copies(self) -> list[tuple[_Work, Doubts]]:
        """The work that may have landed, each with what is still in doubt about it."""
        if not self.ours or not self.theirs:
            return []
        times = self._times_left()
        doubted = [(work, self._doubts(work, times[work.pair])) for work in self.works if work.diffs]
        return [(work, doubts) for work, doubts in doubted if all(doubts.values())]

    def _times_left(self) -> dict[tuple[str, str], Counter[tuple[str, str]]]:
        """For each pair, how often the tip's work leaves each file in each version."""
        times: dict[tuple[str, str], Counter[tuple[str, str]]] = {}
        for work in self.works:
            left = Counter(file for diff in work.diffs for file in self.ours[diff].items())
            times[work.pair] = left | times.get(work.pair, left)
        return times

    def _doubts(self, work: _Work, times: Counter[tuple[str, str]]) -> Doubts:
        """A diff is beyond doubt once the base has had each file that way, and as often as the tip has.

        The count matters because a revert brings back a version that may have landed before.
        """

        def base_has_had(file: tuple[str, str]) -> bool:
            return len(self._after_fork(work, self.leaving.get(file, ()))) >= times[file]

        unproven = [diff for diff in work.diffs if not all(map(base_has_had, self.ours[diff].items()))]
        return {diff: self._candidates(work, diff) for diff in unproven}

    def _candidates(self, work: _Work, diff: str) -> list[str]:
        """The base's diffs that touch all the files that this one does."""
        if diff.count(" ") > 1:  # a merge with changes of its own, which no patch shows
            return []
        graph, files = self.graph, self.ours[diff]
        rarest = min((self.touching.get(name, []) for name in files), key=len)
        others = [graph.diff(commit) for commit in self._after_fork(work, rarest) if len(graph.parents[commit]) < 2]
        return [other for other in others if files.keys() <= self.theirs[other].keys()][:MAX_COMPARED]

    def _after_fork(self, work: _Work, commits: Iterable[str]) -> list[str]:
        has = self.graph.has
        return [commit for commit in commits if has(work.base, commit) and not has(work.tip, commit)]


def _diff_tree(repository: Repository, diffs: list[str], *options: str) -> str:
    return (diffs and repository.git(*DIFF_TREE, *options, stdin="\n".join([*diffs, ""]))) or ""


def _files(repository: Repository, diffs: set[str], only: Iterable[str] = ()) -> dict[str, dict[str, str]]:
    """For each diff, the mode and blob that it leaves each file with. Of a merge, those that no parent has."""
    asked = sorted(diffs)
    pathspecs = [f":(literal){name}" for name in sorted(only)]
    output = _diff_tree(repository, asked, "-z", "--raw", "-c", "--", *pathspecs)
    answers = [{change.name: f"{change.mode} {change.blob}" for change in diff} for diff in raw_diffs(output)[1:]]
    return dict(zip(asked, answers)) if len(answers) == len(asked) else {}


def _patches(repository: Repository, diffs: set[str]) -> dict[str, set[int]]:
    """For each diff, a hash of each file's patch. Like `git patch-id`, it holds wherever in the file a change is."""
    asked = sorted(diffs)
    commits = {diff.partition(" ")[0] for diff in asked}
    answers: list[list[list[str]]] = []
    blobs = ""
    for line in _diff_tree(repository, asked, "-p", "--full-index").split("\n")[:-1]:
        if line in commits:
            answers.append([])
        elif line.startswith("diff --git "):
            answers[-1].append([line])
        elif line.startswith("index "):
            blobs = line
        elif not line.startswith("@@ "):
            answers[-1][-1].append(blobs if line.startswith("Binary files ") else line.rstrip())
    hashes = [{hash(tuple(lines)) for lines in patch} for patch in answers]
    return dict(zip(asked, hashes)) if len(answers) == len(asked) else {}
