"""Loss as a fact about the disk: which files are neither saved in git, nor regenerable, nor scratch."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild, matches
from harness.workspace import Inquiry
from harness.workspace.committed import is_committed, is_in_index
from harness.workspace.regenerable import USUALLY, is_always_regenerable, is_mixed, is_output, is_upload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

    from harness.workspace import Workspace
    from harness.workspace.repository import Repository
    from harness.workspace.status import Change

# Why git lacks a file's content.
MODIFIED, STAGED, UNTRACKED, IGNORED, NO_REPOSITORY = "modified", "staged", "untracked", "ignored", "no repository"
HIDDEN = "hidden"  # edited behind a mark, so that neither a commit nor a stash takes it

MAX_FILES = 20_000  # the list stops here: more than enough to ask about, and more than undo takes
MAX_LOOKED_UP = 3  # each file is a search of the whole index, so for more, git is quicker
MAX_PATHSPECS = 200
MAX_HASHED_FILES, MAX_HASHED_BYTES = 1000, 1 << 24


def only_copies(workspace: Workspace, paths: list[str]) -> dict[str, str]:
    """The only copies at or below `paths`, each with the reason."""
    found: dict[str, str] = {}
    by_repository: dict[Repository, list[str]] = {}
    for path in paths:
        if disk.kind(path) and not workspace.is_scratch(path):
            repository = workspace.repository(path)
            if repository:
                by_repository.setdefault(repository, []).append(path)
            else:
                _collect(workspace, path, workspace.project if workspace.in_project(path) else "", NO_REPOSITORY, found)
    for repository, inside in by_repository.items():
        found.update(_in_repository(repository, inside))
    return found


def _in_repository(repository: Repository, paths: list[str]) -> dict[str, str]:
    workspace = repository.workspace
    if len(paths) <= MAX_LOOKED_UP and all(is_committed(repository, path) for path in paths):
        return {}
    paths = [path for path in paths if not is_always_regenerable(workspace, path)]
    return _by_status(repository, paths) if paths else {}


def _by_status(repository: Repository, paths: list[str]) -> dict[str, str]:
    from harness.workspace.status import read_status

    workspace = repository.workspace
    specs = pathspecs(repository, paths)
    changes = read_status(repository, specs, ignored=True)
    found: dict[str, str] = {}
    if changes is None:  # nothing is known to be saved
        for path in paths:
            _collect(workspace, path, repository.root, UNTRACKED, found)
    ignored = {change.path for change in changes or [] if change.is_ignored}
    for change, path in _reached(changes or [], paths, repository.root):
        _add_change(repository, change, path, found, ignored)
    found = {**_hidden(repository, paths, specs, found), **found}
    inquiry = Inquiry(workspace)
    found = _without_committed(repository, found)
    inquiry.dismiss()  # a file that cannot be compared, say one that has just gone, stays an only copy
    return found


def pathspecs(repository: Repository, paths: list[str]) -> list[str]:
    """What narrows git's answer to these paths; none where it has to be asked about everything."""
    specs = [":(literal)" + disk.relative(path, repository.root) for path in paths]
    cannot_fold = repository.ignores_case and not "".join(specs).isascii()  # git folds only A-Z
    return [] if cannot_fold or len(specs) > MAX_PATHSPECS else specs


def in_pathspecs(paths: list[str], root: str, specs: list[str]) -> list[str]:
    """Those of `paths` that git takes for these pathspecs, which start at `root`."""
    plain = {root if spec in (".", ":/") else disk.join(root, spec) for spec in specs}
    wild = [spec for spec in specs if is_wild(spec)]
    return [
        path
        for path in paths
        if disk.within(path, root)
        and (
            not plain.isdisjoint([path, *disk.folders_above(path, root)])
            or any(matches(spec, disk.relative(path, root)) for spec in wild)
        )
    ]


def _reached(changes: list[Change], paths: list[str], root: str) -> Iterator[tuple[Change, str]]:
    """Each change with the part of it that is at or below `paths`.

    Git names a wholly untracked or ignored folder alone, even when it was asked about a file inside.
    """
    wanted = set(paths)
    wanted_below: dict[str, list[str]] = {}
    for path in paths:
        for folder in disk.folders_above(path, root):
            wanted_below.setdefault(folder, []).append(path)
    for change in changes:
        if change.path in wanted or not wanted.isdisjoint(disk.folders_above(change.path, root)):
            yield change, change.path
        else:
            yield from [(change, path) for path in wanted_below.get(change.path, ())]


def _add_change(repository: Repository, change: Change, path: str, found: dict[str, str], ignored: set[str]) -> None:
    workspace, kind = repository.workspace, disk.kind(path)
    if change.is_ignored:
        _collect(workspace, path, repository.root, IGNORED, found)
    elif change.is_untracked:  # what is ignored inside it has entries of its own
        _collect(workspace, path, repository.root, UNTRACKED, found, left_out=ignored)
    elif kind == disk.FOLDER:  # a submodule
        found.update(only_copies(workspace, [path]) if workspace.repository(path) is not repository else {})
    elif kind:
        found[path] = STAGED if change.unstaged == " " else MODIFIED


def _hidden(repository: Repository, paths: list[str], specs: list[str], found: dict[str, str]) -> dict[str, str]:
    """The edits that git's status left out. Git is spared for a few files that are plainly unmarked."""
    open_paths = [path for path in paths if path not in found]
    if len(open_paths) <= MAX_LOOKED_UP and all(is_in_index(repository, path) for path in open_paths):
        return {}
    from harness.workspace.hidden_edits import MARKED, hidden_edits

    edited = hidden_edits(repository, specs, MARKED)
    return {path: HIDDEN for path in edited if any(disk.within(path, top) for top in open_paths)}


def _collect(
    workspace: Workspace, start: str, outer: str, reason: str, found: dict[str, str], left_out: Container[str] = ()
) -> None:
    """Add the files at or below `start`, none of which git tracks. Below `outer`, folders may be build output."""
    above = disk.folders_above(start, outer)[:-1] if outer else []
    if is_always_regenerable(workspace, start) or any(folder in left_out for folder in above):
        return
    output = next((folder for folder in reversed(above) if _is_output_folder(workspace, folder, reason)), "")
    files = _kept_in(workspace, output, start) if output else _files_from(workspace, start, outer, reason, left_out)
    for path in files:
        if len(found) >= MAX_FILES:
            return
        found[path] = reason


def _files_from(workspace: Workspace, start: str, outer: str, reason: str, left_out: Container[str]) -> Iterator[str]:
    pending = [start]
    while pending:
        path = pending.pop()
        kind = 0 if path in left_out else disk.kind(path)
        if kind and outer and _is_rebuilt(path, start, reason):
            yield from _kept_in(workspace, path, path)
        elif kind in (disk.FILE, disk.LINK):
            yield path
        elif kind == disk.FOLDER and not is_always_regenerable(workspace, path):
            pending += [f"{path}/{name}" for name in sorted(disk.entries(path), reverse=True)]


def _is_rebuilt(path: str, start: str, reason: str) -> bool:
    ignored = reason == IGNORED or (reason == NO_REPOSITORY and start.endswith(".log"))
    return is_output(path, ignored) or _is_output_by_name(path, reason)


def _kept_in(workspace: Workspace, output: str, start: str) -> Iterator[str]:
    """The files at or below `start` that are only copies, although they are in the folder `output`."""
    if is_mixed(output):
        from harness.workspace.valuables import valuables

        yield from valuables(workspace, output, start)


def _is_output_by_name(path: str, reason: str) -> bool:
    """Whether it is a folder such as `build`, in a project with no repository to say what is ignored."""
    return reason == NO_REPOSITORY and disk.name(path) in USUALLY and disk.kind(path) == disk.FOLDER


def _is_output_folder(workspace: Workspace, folder: str, reason: str) -> bool:
    """Whether a folder above the target is output. Git's status says nothing of it."""
    if is_output(folder, ignored=False) or _is_output_by_name(folder, reason):
        return True
    repository = workspace.repository(folder)
    if not repository or reason != IGNORED or not is_output(folder, ignored=True):
        return False
    if not repository.unignored([folder + "/"]):
        return True
    return disk.name(folder) in USUALLY and not repository.names("ls-files", "-z", "--", folder)


def _without_committed(repository: Repository, found: dict[str, str]) -> dict[str, str]:
    """Leave out copies of files that HEAD has under another name. A site's build copies its committed uploads, too."""
    uploads = [path for path, reason in found.items() if reason == IGNORED and is_upload(path, repository.root)]
    copies = _worth_hashing([path for path, reason in found.items() if reason == UNTRACKED]) + _worth_hashing(uploads)
    saved = _with_committed_content(repository, copies) if copies else set()
    return {path: reason for path, reason in found.items() if path not in saved}


def _worth_hashing(paths: list[str]) -> list[str]:
    files = [path for path in paths if disk.kind(path) == disk.FILE and disk.size(path) and "\n" not in path]
    return files if len(files) <= MAX_HASHED_FILES and sum(map(disk.size, files)) <= MAX_HASHED_BYTES else []


def _with_committed_content(repository: Repository, copies: list[str]) -> set[str]:
    from harness.workspace.git import hash_files, tree_files

    ids = hash_files(repository.git, copies, "--no-filters")
    if " blob " not in (repository.git("cat-file", "--batch-check", stdin="\n".join(ids.values())) or ""):
        return set()
    committed = {blob for _, blob in tree_files(repository.git("ls-tree", "-r", "-z", "HEAD")).values()}
    return {path for path, blob in ids.items() if blob in committed}


def is_copy(path: str, original: str) -> bool:
    """Whether both are files with the same content, or both are links to such."""
    import filecmp

    try:
        return disk.kind(path) == disk.kind(original) and filecmp.cmp(path, original, shallow=False)
    except OSError:
        return False


def is_disposable(workspace: Workspace, path: str) -> bool:
    """Whether `path`, which need not exist, is an ignored log, a cache or build output."""
    repository = workspace.repository(path)
    if is_always_regenerable(workspace, path):
        return True
    if not repository or repository.unignored([path if disk.kind(path) == disk.FILE else path + "/"]):
        return False
    return not only_copies(workspace, [path])
