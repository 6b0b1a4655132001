"""Keep the commits that no remote has, and staged contents, so that they outlive the repository.

They are packs in a folder that git can use as a store of objects. Each adds to the ones before it, so they cannot go
one by one: a new folder is begun every `undo.max_age_days`, and an old one goes as a whole.

The contents of secret files are left out. They are packed in `undo/secrets/`, where they expire.
"""

from __future__ import annotations

import posix
import time

from harness.base import DAY_NS, HOUR_NS, disk
from harness.base.store import digest
from harness.undo.contents import SECRETS
from harness.undo.journal import git_state
from harness.workspace.secrets import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterable

    from harness.undo.journal.tree import Tree
    from harness.undo.snapshot_store import Record

COMMITS = "commits"
TIPS = "/tips"  # what has been dealt with: each is packed, or on a remote, or too large
TOO_LARGE = "/too-large"
SECRET_BLOBS = "/secret-blobs"
HAS_SECRET = "/has-secret"  # an earlier release packed a secret file with the commits, so an uninstall removes them
LIST_UNPUSHED = ("rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin", "--not", "--remotes")


def folder_for(tree: Tree, git: Record) -> str:
    period = time.time_ns() // (max(tree.workspace.config().number("undo.max_age_days"), 1) * DAY_NS)
    return f"{tree.archive.folder}/{COMMITS}/{digest(git['common_dir'])}-{git['identity']}-{period}"


def is_due(tree: Tree, checkpoint: Record) -> bool:
    """Whether `keep` has anything to do."""
    git = checkpoint["git"]
    return bool(git) and (bool(_unkept(tree, checkpoint)) or _secrets_are_due(tree, folder_for(tree, git)))


def keep(tree: Tree, checkpoint: Record) -> None:
    """Pack what the checkpoint reaches, and no remote or earlier pack has. Raises TimeoutError past the deadline."""
    folder = folder_for(tree, checkpoint["git"])
    if tips := _unkept(tree, checkpoint):  # first, since the renewal walks all unpushed history and may use up the time
        _keep_tips(tree, checkpoint["git"], folder, tips)
    if _secrets_are_due(tree, folder):
        _renew_secrets(tree, checkpoint, folder)


def _unkept(tree: Tree, checkpoint: Record) -> list[str]:
    return _tips(tree, checkpoint, set(_done(folder_for(tree, checkpoint["git"]))))


def _tips(tree: Tree, checkpoint: Record, done: set[str]) -> list[str]:
    """The commits and staged contents of a checkpoint, but for the `done` ones."""
    git = checkpoint["git"]
    tips = {git["commit"], *git_state.refs_of(git).values(), *git_state.stash_ids(git["stashes"])}
    for name, rows in git["staged"].items():
        blobs = set(git_state.blobs_in(rows))
        if blobs - done and not is_secret(tree.workspace, tree.path(name)):  # a secret's copy has to expire
            tips |= blobs
    return sorted({*tips, checkpoint.get("commit", "")} - done - {""})


def _done(folder: str) -> list[str]:
    return disk.read_text(folder + TIPS, 1 << 26).split()


def secrets_in(folder: str) -> dict[str, str]:
    """The blobs that the folder's packs leave out, each with its file's name."""
    return _by_id(disk.read_text(folder + SECRET_BLOBS, 1 << 26))


def _by_id(listing: str) -> dict[str, str]:
    return {line.partition(" ")[0]: line.partition(" ")[2] for line in listing.split("\n") if line}


def _lines(ids: Iterable[str]) -> str:
    return "".join([f"{name}\n" for name in ids])


def _keep_tips(tree: Tree, git: Record, folder: str, tips: list[str]) -> None:
    tree.archive.store.folder(folder + "/pack")
    revisions = _lines([*tips, *[f"^{tip}" for tip in _done(folder)]])
    listing = tree.git(*LIST_UNPUSHED, stdin=revisions, variables=_writing_to(folder, git))
    staged = {blob: name for name, rows in git["staged"].items() for blob in git_state.blobs_in(rows)}
    names = {blob: name or staged.get(blob, "") for blob, name in _by_id(listing or "").items()}
    if listing == "" or (listing and _keep_objects(tree, git, folder, names)):
        tree.archive.store.append(folder + TIPS, "\n".join(tips))


def _keep_objects(tree: Tree, git: Record, folder: str, names: dict[str, str]) -> bool:
    """Returns whether they have been dealt with."""
    from harness.undo.journal import secret_blobs

    question = ("cat-file", "--batch-check=%(objectname) %(objecttype) %(objectsize) %(objectsize:disk)")
    answer = tree.git(*question, stdin=_lines(names), variables=_writing_to(folder, git))
    if answer is None:
        return False
    rows = [line.split() for line in answer.split("\n") if line[-1:].isdecimal()]
    if _is_too_large(tree, folder, sum(int(row[3]) for row in rows)):
        tree.archive.store.write(folder + TOO_LARGE, b"")
        return True
    sizes = {blob: int(size) for blob, kind, size, _ in rows if kind == "blob"}
    secrets = secret_blobs.find(tree, names, sizes) | (secrets_in(folder).keys() & names.keys())
    if secrets:
        tree.archive.store.append(folder + SECRET_BLOBS, "\n".join([f"{blob} {names[blob]}" for blob in secrets]))
    others = [name for name in names if name not in secrets]
    return _pack(tree, git, _secrets_folder(tree), sorted(secrets)) and _pack(tree, git, folder, others)


def _secrets_folder(tree: Tree) -> str:
    return f"{tree.archive.folder}/{SECRETS}"


def _renewal_mark(tree: Tree, folder: str) -> str:
    return tree.archive.store.path(f"cache/undo/renewed-{digest(folder + tree.root)}")


def _secrets_are_due(tree: Tree, folder: str) -> bool:
    has_secrets = bool(disk.kind(folder + SECRET_BLOBS))
    return has_secrets and time.time_ns() - disk.modified(_renewal_mark(tree, folder)) > HOUR_NS


def _renew_secrets(tree: Tree, checkpoint: Record, folder: str) -> None:
    """Pack again those that the repository still uses. The others expire with the packs that they are in."""
    listing = tree.git(*LIST_UNPUSHED, stdin=_lines(_tips(tree, checkpoint, set()))) or ""
    in_use = secrets_in(folder).keys() & _by_id(listing).keys()
    _pack(tree, checkpoint["git"], _secrets_folder(tree), sorted(in_use))
    tree.archive.store.write(_renewal_mark(tree, folder), b"")


def _writing_to(folder: str, git: Record) -> dict[str, str]:
    return {"GIT_OBJECT_DIRECTORY": folder, **also_reading([git["common_dir"] + "/objects"])}


def also_reading(folders: Iterable[str]) -> dict[str, str]:
    """The variable with which git also finds the objects in these folders. Unquoted, a colon would end a path."""
    quoted = ['"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"' for path in folders]
    return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": ":".join(quoted)}


def _is_too_large(tree: Tree, folder: str, size: int) -> bool:
    config = tree.workspace.config()
    is_full = size + size_of(folder) > config.number("undo.max_total_mb") << 19  # half is left for files
    return is_full or size > config.number("undo.max_snapshot_mb") << 20


def _pack(tree: Tree, git: Record, folder: str, objects: list[str]) -> bool:
    if not objects:
        return True
    packs = tree.archive.store.folder(folder + "/pack")
    options = ("-c", "core.sharedRepository=0600", "pack-objects", "-q", "--window=0", "--missing=allow-any")
    written = tree.git(*options, packs + "/pack", stdin=_lines(objects), variables=_writing_to(folder, git))
    for name in disk.entries(packs):  # git leaves an equal pack as it is, and that must become young again
        if name.startswith(tuple([f"pack-{pack}." for pack in (written or "").split()])):
            posix.utime(f"{packs}/{name}", follow_symlinks=False)
    return written is not None


def size_of(folder: str) -> int:
    return sum(disk.size(f"{folder}/pack/{name}") for name in disk.entries(folder + "/pack"))
