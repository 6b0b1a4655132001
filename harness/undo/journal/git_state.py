"""What a repository holds beside its files: HEAD, branches and tags, stashes, the index, and a merge that is under way.

Git is asked only about the parts whose files have changed since the `earlier` state.
"""

from __future__ import annotations

from harness.base import disk
from harness.undo.journal import states

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.undo.journal.keeper import Keeper
    from harness.undo.journal.tree import Tree
    from harness.undo.snapshot_store import Record

# In git's folder while a merge, a rebase or the like waits to go on.
UNDER_WAY = frozenset(
    "MERGE_HEAD MERGE_MSG MERGE_MODE MERGE_AUTOSTASH SQUASH_MSG CHERRY_PICK_HEAD REVERT_HEAD REBASE_HEAD"
    " rebase-merge rebase-apply sequencer".split()
)
INTENT_TO_ADD = "intent to add"
EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a30372",
)
SUBMODULE = "160000"
LIST_REFS = ("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags")
LIST_STASHES = ("log", "-g", "--format=%H %gs", "refs/stash", "--")
NO_REFS = {"head": "", "commit": "", "refs": "", "stashes": []}


class GitUnansweredError(Exception):
    """Git failed, so what the repository holds is not known."""


def read(tree: Tree, earlier: Record, keeper: Keeper) -> Record:
    """The repository's state; empty if the tree has none, or git does not tell.

    `head` is a ref or, if detached, a commit. `refs` has a line for each: its commit and its name. `staged` has, for
    each name at which the index differs from HEAD, its rows: mode, blob and stage. `files` are git's own.
    """
    repository = tree.repository
    if not repository:
        return {}
    state: Record = {"git_dir": repository.git_dir, "common_dir": repository.common_dir, "identity": tree.identity}
    state["refs_stamp"] = _refs_stamp(repository.git_dir, repository.common_dir)
    state["index_stamp"] = states.stamp(disk.status(repository.git_dir + "/index"))
    try:
        is_current = states.is_unchanged(earlier.get("refs_stamp", ""), state["refs_stamp"])
        state.update({key: earlier[key] for key in NO_REFS} if is_current else _refs(tree))
        is_current = states.is_unchanged(earlier.get("index_stamp", ""), state["index_stamp"])
        is_current = is_current and earlier["commit"] == state["commit"]
        state["staged"] = earlier["staged"] if is_current else _staged(tree, state["commit"])
    except GitUnansweredError:
        return {}
    return {**state, "files": _own_files(tree, state, earlier.get("files", {}), keeper)}


def refs_of(state: Record) -> dict[str, str]:
    """The commit of each branch and tag."""
    return {name: commit for commit, _, name in (line.partition(" ") for line in state["refs"].split("\n")) if name}


def stash_ids(stashes: list[str]) -> list[str]:
    return [stash.partition(" ")[0] for stash in stashes]


def added_stashes(move: Record) -> list[str]:
    return [stash for stash in move["stashes"][1] if stash not in move["stashes"][0]]


def dropped_stashes(move: Record) -> list[str]:
    return [stash for stash in move["stashes"][0] if stash not in move["stashes"][1]]


def _refs_stamp(git_dir: str, common_dir: str) -> str:
    """Git replaces a ref's file by a rename, which changes its folder."""
    paths = [common_dir + "/refs/heads", common_dir + "/refs/tags"]
    for folder in paths:  # it grows on the way
        paths += disk.subfolders(folder)
    paths += [f"{common_dir}/{name}" for name in ("packed-refs", "refs/stash", "logs/refs/stash", "reftable")]
    paths += [git_dir + "/HEAD", git_dir + "/reftable"]
    return ",".join([states.stamp(disk.status(path)) for path in paths])


def _answer(tree: Tree, *args: str) -> str:
    answer = tree.git(*args)
    if answer is None:
        raise GitUnansweredError
    return answer


def _refs(tree: Tree) -> Record:
    listed = _answer(tree, *LIST_REFS, "refs/stash")
    lines = [line for line in listed.split("\n") if line and not line.endswith(" refs/stash")]
    stashes = _answer(tree, *LIST_STASHES) if " refs/stash\n" in listed else ""
    state = {"refs": "\n".join(lines), "stashes": stashes.split("\n")[:-1], "head": _head(tree)}
    is_detached = not str(state["head"]).startswith("refs/")
    return {**state, "commit": state["head"] if is_detached else refs_of(state).get(str(state["head"]), "")}


def _head(tree: Tree) -> str:
    head = disk.read_text(tree.repository.git_dir + "/HEAD").strip() if tree.repository else ""
    if head.endswith("/.invalid"):  # the refs are in a reftable
        head = tree.git("symbolic-ref", "-q", "HEAD") or _answer(tree, "rev-parse", "HEAD")
    return head.strip().rpartition(" ")[2]


def _staged(tree: Tree, commit: str) -> dict[str, list[str]]:
    from harness.workspace.git import index_rows, raw_changes

    if not commit:
        return index_rows(_answer(tree, "ls-files", "--stage", "-z"))
    compare = ("diff-index", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
    changes = raw_changes(_answer(tree, *compare, commit, "--"))
    staged = {change.name: [] if change.letter == "D" else [f"{change.mode} {change.blob} 0"] for change in changes}
    if any(change.letter == "U" for change in changes):
        staged.update(index_rows(_answer(tree, "ls-files", "--unmerged", "-z")))
    empty = {change.name for change in changes if change.letter == "A" and change.blob.startswith(EMPTY_BLOBS)}
    if empty:
        added = raw_changes(_answer(tree, *compare, "--ita-invisible-in-index", commit, "--"))
        staged.update({name: [INTENT_TO_ADD] for name in empty - {change.name for change in added}})
    return staged


def blobs_in(rows: list[str]) -> list[str]:
    return [row.split()[1] for row in rows if row != INTENT_TO_ADD and not row.startswith(SUBMODULE)]


def _own_files(tree: Tree, state: Record, earlier: dict[str, Record], keeper: Keeper) -> dict[str, Record]:
    """Git's files that nothing else brings back. Those of its `setup` matter only if the repository goes."""
    git_dir, common_dir = state["git_dir"], state["common_dir"]
    under_way = [f"{git_dir}/{name}" for name in UNDER_WAY.intersection(disk.entries(git_dir))]
    for path in under_way:  # it grows on the way
        under_way += [f"{path}/{name}" for name in disk.entries(path)]
    setup = [f"{common_dir}/hooks/{name}" for name in disk.entries(common_dir + "/hooks") if ".sample" not in name]
    setup += [common_dir + "/config", common_dir + "/info/exclude"]
    if git_dir != tree.path(".git"):
        setup += [tree.path(".git"), git_dir + "/commondir", git_dir + "/gitdir"]
    files = {path: _own_file(path, earlier.get(path), keeper) for path in (*under_way, *setup)}
    return {path: {**file, "setup": path in setup} for path, file in files.items() if file["state"]}


def _own_file(path: str, earlier: Record | None, keeper: Keeper) -> Record:
    stamp = states.stamp(disk.status(path))
    if earlier and states.is_unchanged(earlier.get("stamp", ""), stamp) and keeper.still_has(earlier):
        return earlier
    if keeper.room >= 0 and path.endswith("/config") and disk.kind(path) == disk.FILE:
        from harness.text.redact import secret_spans

        entry = keeper.contents.keep_file(path, secret=bool(secret_spans(disk.read_text(path))))
        del entry["path"]
        return {**entry, "stamp": stamp}
    return keeper.states_of([path])[path]
