"""Loss as a fact about the disk: which files are neither saved in git, nor regenerable, nor scratch."""

from __future__ import annotations

from harness.base import disk
from harness.workspace import Inquiry
from harness.workspace.committed import is_committed, is_in_index
from harness.workspace.regenerable import is_always_regenerable, is_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository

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


def status(repository: Repository, *args: str) -> list[tuple[str, str]] | None:
    """Git's two-letter code and the path of each entry; None if git gives no answer."""
    output = repository.git("status", "--porcelain", "-z", "--no-renames", *args)
    if output is None:
        return None
    root, stored = repository.root, repository.workspace.stored
    return [(entry[:2], stored(disk.join(root, entry[3:]).rstrip("/"))) for entry in output.split("\0") if entry]


def _in_repository(repository: Repository, paths: list[str]) -> dict[str, str]:
    workspace = repository.workspace
    if len(paths) <= MAX_LOOKED_UP and all(is_committed(repository, path) for path in paths):
        return {}
    paths = [path for path in paths if not is_always_regenerable(workspace, path)]
    if not paths:
        return {}
    specs = [":(literal)" + disk.relative(path, repository.root) for path in paths]
    if len(specs) > MAX_PATHSPECS or (repository.ignores_case and not "".join(specs).isascii()):  # git folds only A-Z
        specs = []
    entries = status(repository, "--ignored=matching", "-unormal", "--", *specs)
    wanted = set(paths)
    # Git names a wholly untracked or ignored folder alone, even when it was asked about a file inside.
    below: dict[str, list[str]] = {}
    for path in paths:
        for folder in folders_above(path, repository.root):
            below.setdefault(folder, []).append(path)
    found: dict[str, str] = {}
    for code, entry in [("??", path) for path in paths] if entries is None else entries:
        covered = entry in wanted or not wanted.isdisjoint(folders_above(entry, repository.root))
        for path in [entry] if covered else below.get(entry, ()):
            if code in ("??", "!!"):
                _collect(workspace, path, repository.root, UNTRACKED if code == "??" else IGNORED, found)
            elif disk.kind(path) == disk.FOLDER:  # a submodule
                found.update(only_copies(workspace, [path]) if workspace.repository(path) is not repository else {})
            elif disk.kind(path):
                found[path] = STAGED if code[1] == " " else MODIFIED
    found = {**_hidden(repository, paths, specs, found), **found}
    inquiry = Inquiry(workspace)
    found = _without_committed(repository, found)
    inquiry.dismiss()  # a file that cannot be compared, say one that has just gone, stays an only copy
    return found


def _hidden(repository: Repository, paths: list[str], specs: list[str], found: dict[str, str]) -> dict[str, str]:
    """The edits that git's status left out. Git is spared for a few files that are plainly unmarked."""
    open_paths = [path for path in paths if path not in found]
    if len(open_paths) <= MAX_LOOKED_UP and all(is_in_index(repository, path) for path in open_paths):
        return {}
    from harness.workspace.hidden_edits import MARKED, hidden_edits

    edited = hidden_edits(repository, specs, MARKED)
    return {path: HIDDEN for path in edited if any(disk.within(path, top) for top in open_paths)}


def folders_above(path: str, root: str) -> list[str]:
    folders = []
    while disk.below(path, root):
        path = disk.parent(path)
        folders.append(path)
    return folders


def _collect(workspace: Workspace, start: str, outer: str, reason: str, found: dict[str, str]) -> None:
    """Add the files at or below `start`, none of which git tracks. Below `outer`, folders may be build output."""
    ignored = reason == IGNORED or (reason == NO_REPOSITORY and start.endswith(".log"))
    above = folders_above(start, outer)[:-1] if outer else []
    if is_always_regenerable(workspace, start) or any(_is_output_folder(workspace, folder) for folder in above):
        return
    pending = [start]
    while pending and len(found) < MAX_FILES:
        path = pending.pop()
        kind = disk.kind(path)
        if (outer and is_output(path, ignored)) or (kind == disk.FOLDER and is_always_regenerable(workspace, path)):
            continue
        if kind == disk.FOLDER:
            pending += [f"{path}/{name}" for name in sorted(disk.entries(path), reverse=True)]
        elif kind in (disk.FILE, disk.LINK):
            found[path] = reason


def _is_output_folder(workspace: Workspace, folder: str) -> bool:
    """For a folder above the target, of which git's status says nothing."""
    repository = workspace.repository(folder)
    if not repository or not is_output(folder, ignored=True):
        return is_output(folder, ignored=False)
    if not repository.unignored([folder + "/"]):
        return True
    return is_output(folder, ignored=False) and not repository.names("ls-files", "-z", "--", folder)


def _without_committed(repository: Repository, found: dict[str, str]) -> dict[str, str]:
    """Leave out copies of files that HEAD has under another name."""
    sizes = {path: disk.size(path) for path in found if disk.kind(path) == disk.FILE}
    copies = [path for path, size in sizes.items() if size and found[path] == UNTRACKED and "\n" not in path]
    if not copies or len(copies) > MAX_HASHED_FILES or sum(sizes[path] for path in copies) > MAX_HASHED_BYTES:
        return found
    ids = (repository.git("hash-object", "--no-filters", "--stdin-paths", stdin="\n".join(copies)) or "").split()
    if " blob " not in (repository.git("cat-file", "--batch-check", stdin="\n".join(ids)) or ""):
        return found
    committed = {entry.split(None, 3)[2] for entry in repository.names("ls-tree", "-r", "-z", "HEAD")}
    saved = {path for path, blob in zip(copies, ids) if blob in committed}
    return {path: reason for path, reason in found.items() if path not in saved}


def is_disposable(workspace: Workspace, path: str) -> bool:
    """Whether `path`, which need not exist, is an ignored log, a cache or build output."""
    repository = workspace.repository(path)
    if is_always_regenerable(workspace, path):
        return True
    if not repository or repository.unignored([path + "/" * (disk.kind(path) != disk.FILE)]):
        return False
    return not only_copies(workspace, [path])
