"""The files below a folder that may hold secrets, for commands that search or pack all of it."""

from __future__ import annotations

from harness.base import disk
from harness.workspace import Workspace
from harness.workspace.regenerable import ALWAYS
from harness.workspace.secrets import (
    BROWSER_HOMES,
    BROWSER_STORES,
    CREDENTIALS,
    MAC_TWINS,
    is_credential_store,
    may_be_secret,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.workspace.repository import Repository

MAX_FOLDERS = 10_000
PROFILE_DEPTH = 6  # Library/Application Support/Google/Chrome/Default/Network/Cookies


def stores_below(workspace: Workspace, folder: str) -> list[str]:
    """The files of the well-known credential stores that are below `folder`."""
    home = workspace.home
    if not (disk.within(home, folder) or folder.startswith((home + "/.", home + "/Library"))):
        return []
    found = [path for name in _store_names() if disk.within(home + name, folder) for path in _files_at(home + name)]
    return list(filter(is_credential_store, found))


def _store_names() -> list[str]:
    """Each store's path from the home folder, on Linux and on a Mac."""
    names = [*CREDENTIALS, "/.ssh"]
    for mac, places in MAC_TWINS.items():
        names += [name.replace(linux, mac) for linux in places for name in CREDENTIALS if name.startswith(linux)]
    return names


def _files_at(path: str) -> list[str]:
    if disk.kind(path) == disk.FOLDER:
        return [below for name in disk.entries(path) for below in _files_at(f"{path}/{name}")]
    return [path] if disk.kind(path, follow=True) == disk.FILE else []


def profile_stores_below(workspace: Workspace, folder: str) -> list[str]:
    """The cookie and login stores of the nearest browser profiles below `folder`."""
    level = _browser_homes_reached(workspace, folder)
    for _ in range(PROFILE_DEPTH + 1):
        if stores := [path for parent in level for path in _browser_stores_in(parent)]:
            return stores
        level = [path for parent in level for path in disk.subfolders(parent) if disk.name(path) not in ALWAYS]
    return []


def _browser_homes_reached(workspace: Workspace, folder: str) -> list[str]:
    """The browsers' folders that are below `folder`, or `folder` itself where it is inside one."""
    homes = [workspace.home + name.rstrip("/") for name in BROWSER_HOMES]
    return [max(home, folder, key=len) for home in homes if disk.within(home, folder) or disk.below(folder, home)]


def _browser_stores_in(folder: str) -> list[str]:
    paths = [f"{folder}/{name}" for name in disk.entries(folder) if name in BROWSER_STORES]
    return [path for path in paths if disk.kind(path) == disk.FILE]


def suspects_below(folder: str, is_left_out: Callable[[str], bool]) -> tuple[list[str], bool]:
    """The paths below `folder` that are named like a secret, and whether all folders were looked into.

    `is_left_out` is asked about each subfolder, by its path from `folder`.
    """
    folders = [folder]
    paths: list[str] = []
    for count, parent in enumerate(folders):
        if count == MAX_FOLDERS:
            return paths, False
        paths += suspects_in(parent)
        entered = [path for path in disk.subfolders(parent) if _is_entered(disk.name(path))]
        folders += [path for path in entered if not is_left_out(disk.relative(path, folder))]
    return paths, True


def unignored_suspects_below(repository: Repository, folder: str) -> list[str]:
    """The same, among the files that git does not ignore."""
    below = ":(literal)" + disk.relative(folder, repository.root)
    names = repository.files(below)
    return [disk.join(repository.root, name) for name in names if _is_suspect(disk.name(name))]


def suspects_in(folder: str) -> list[str]:
    """The paths right in `folder` that are named like a secret."""
    return [f"{folder}/{name}" for name in disk.entries(folder) if _is_suspect(name)]


def _is_suspect(name: str) -> bool:
    lower = name.lower()
    return may_be_secret(lower) or lower.startswith(".npmrc") or name in BROWSER_STORES


def _is_entered(name: str) -> bool:
    return name != ".git" and name not in ALWAYS
