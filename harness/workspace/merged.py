"""Whether a branch's work is in a base: merged, rebased or squashed. Git is asked as often for all branches as for one.

A diff is named as `git diff-tree --stdin` takes it: a commit, and what to compare it with. Where git gives no answer,
nothing has landed.
"""

from __future__ import annotations

from collections import Counter

from harness.workspace.branches import tips

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from harness.workspace.repository import Repository

# The base has the branch's very commits; it has their changes; or they add up to no change.
CONTAINED, COPIED, EMPTY = "contained", "copied", "empty"
MAX_OWN_COMMITS = 1000  # a branch that is further from a base was not squashed into it
MAX_COMPARED = 300  # commits of a base whose patches are compared with one diff
MAX_PATHSPECS = 10  # naming more files slows git down more than it spares
DIFF_TREE = ("diff-tree", "--stdin", "-r", "--root", "--always", "--no-renames", "--ignore-submodules=none")


def landed(repository: Repository, homes: dict[str, list[str]]) -> dict[str, tuple[str, str]]:
    """For each ref whose work is in one of its `homes`: that base, and how."""
    commit_of = tips(repository)
    pairs = [(ref, base) for ref, bases in homes.items() for base in bases if ref in commit_of and base in commit_of]
    if not pairs:
        return {}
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
    return {ref: found[ref] for ref in homes if ref in found}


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


def _outcomes(repository: Repository, graph: _Graph, pairs: set[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """EMPTY or COPIED, for those pairs of a tip and a base that are."""
    outcomes = {}
    ways = []  # a tip, a base, and diffs that hold all of the tip's work: one for a squash, or one a commit
    for tip, base in pairs:
        fork, own = graph.since_fork(tip, base)
        if fork and graph.tree[fork] == graph.tree[tip]:
            outcomes[tip, base] = EMPTY
        elif fork and fork != base:
            ways.append((tip, base, [f"{tip} {fork}"]))
            ways.append((tip, base, [graph.diff(commit) for commit in own]))
    doubts = []
    for pair, twins in _likely_copies(repository, graph, ways):
        if twins:
            doubts.append((pair, twins))
        else:
            outcomes[pair] = COPIED
    doubts = [(pair, twins) for pair, twins in doubts if pair not in outcomes]
    wanted = {each for _, twins in doubts for diff, others in twins.items() for each in (diff, *others)}
    patches = _patches(repository, wanted)
    for pair, twins in doubts if patches else ():
        if all(any(patches[diff] <= patches[other] for other in others) for diff, others in twins.items()):
            outcomes[pair] = COPIED
    return outcomes


def _likely_copies(
    repository: Repository, graph: _Graph, ways: list[tuple[str, str, list[str]]]
) -> Iterator[tuple[tuple[str, str], dict[str, list[str]]]]:
    """The ways that may have landed, going by files alone. Each comes with the diffs that are still in doubt, and for
    those the base's diffs that touch the same files. A diff is beyond doubt once the base has had each file that way,
    and as often as the tip has: a revert brings back a version that may have landed before.
    """
    asking: dict[str, int] = {}  # for each base, the bits of its tips
    for tip, base, _ in ways:
        asking[base] = asking.get(base, 0) | graph.bit[tip]
    news = [
        commit
        for commit in graph.parents
        if any(graph.has(base, commit) and bits & ~graph.reached[commit] for base, bits in asking.items())
    ]
    files = _files(repository, {diff for _, _, diffs in ways for diff in diffs})
    names = {name for changed in files.values() for name in changed}
    theirs = _files(repository, set(map(graph.diff, news)), names if len(names) <= MAX_PATHSPECS else ())
    if not files or not theirs:
        return
    touching: dict[str, list[str]] = {}
    leaving: dict[tuple[str, str], list[str]] = {}
    for commit in news:
        for name, version in theirs[graph.diff(commit)].items():
            touching.setdefault(name, []).append(commit)
            leaving.setdefault((name, version), []).append(commit)

    def after_fork(tip: str, base: str, commits: Iterable[str]) -> list[str]:
        return [commit for commit in commits if graph.has(base, commit) and not graph.has(tip, commit)]

    times: dict[tuple[str, str], Counter[tuple[str, str]]] = {}
    for tip, base, diffs in ways:
        left = Counter(file for diff in diffs for file in files[diff].items())
        times[tip, base] = left | times.get((tip, base), left)

    def has_had(tip: str, base: str, file: tuple[str, str]) -> bool:
        return len(after_fork(tip, base, leaving.get(file, ()))) >= times[tip, base][file]

    for tip, base, diffs in ways:
        twins: dict[str, list[str]] = {}
        for diff in diffs:
            if all(has_had(tip, base, file) for file in files[diff].items()):
                continue
            if diff.count(" ") > 1:  # a merge with changes of its own, which no patch shows
                twins[diff] = []
            else:
                rarest = min((touching.get(name, []) for name in files[diff]), key=len)
                others = [graph.diff(each) for each in after_fork(tip, base, rarest) if len(graph.parents[each]) < 2]
                twins[diff] = [each for each in others if files[diff].keys() <= theirs[each].keys()][:MAX_COMPARED]
        if diffs and all(twins.values()):
            yield (tip, base), twins


def _diff_tree(repository: Repository, diffs: list[str], *options: str) -> str:
    return (diffs and repository.git(*DIFF_TREE, *options, stdin="\n".join([*diffs, ""]))) or ""


def _files(repository: Repository, diffs: set[str], only: Iterable[str] = ()) -> dict[str, dict[str, str]]:
    """For each diff, the mode and blob that it leaves each file with. Of a merge, those that no parent has."""
    asked = sorted(diffs)
    pathspecs = [f":(literal){name}" for name in sorted(only)]
    words = iter(_diff_tree(repository, asked, "-z", "--raw", "-c", "--", *pathspecs).split("\0")[:-1])
    answers: list[dict[str, str]] = []
    for word in words:
        if word.startswith(":"):  # a colon for each parent; the modes, theirs first; the blobs likewise; a status
            fields = word.split(" ")
            answers[-1][next(words)] = f"{fields[word.count(':')]} {fields[-2]}"
        else:
            answers.append({})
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
