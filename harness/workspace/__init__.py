"""Facts about the disk, as one call finds it. Nothing here outlives the call."""

from __future__ import annotations

import posix

from harness import KIT
from harness.base import disk
from harness.config import Config, layer_paths, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, TypeVar

    from harness.config.schema import Key
    from harness.workspace.caseless import Caseless
    from harness.workspace.git import Answer
    from harness.workspace.own_work import OwnWork
    from harness.workspace.repository import Checkout, Repository

    T = TypeVar("T")

TEMP_FOLDERS = ("/tmp", "/var/tmp", "/var/folders", "/private/tmp", "/private/var/tmp", "/private/var/folders")
MAX_LINKS = 40
SANDBOXED = "=sandbox"  # a key of `env` that the corpus sets; no real variable can have "=" in its name
DATABASE_FILES = (".sqlite", ".sqlite3", ".db", ".duckdb", ".rdb", ".mdb", ".realm")


def once(method: Callable[..., T]) -> Callable[..., T]:
    """Remember a method's answers for this call, which may ask the same about thousands of effects."""

    def remembered(self: Workspace, *args: str) -> T:
        key = (method, *args)
        if key not in self.answers:
            self.answers[key] = method(self, *args)
        return self.answers[key]  # type: ignore[no-any-return]

    return remembered


class Inquiry:
    """Tells whether all that was asked of the workspace from now on could be learned."""

    def __init__(self, workspace: Workspace) -> None:
        self._blind_spots = workspace.blind_spots
        self._start = len(workspace.blind_spots)

    @property
    def blind_spot(self) -> str:
        """The first cause of a missing answer; empty if there was none."""
        return "".join(self._blind_spots[self._start : self._start + 1])

    def dismiss(self) -> None:
        """Forget the missing answers, because the verdict turned out not to hang on them."""
        del self._blind_spots[self._start :]


class Workspace:
    """Paths given to its methods are absolute and, except for `real`, free of symlinks.

    `started_in` is the folder in which the session started, if that is not `cwd`.
    """

    def __init__(self, cwd: str, env: dict[str, str], started_in: str = "") -> None:
        self.cwd = cwd
        self._started_in = started_in
        self.env = env
        self.git_timeouts = 0
        self.blind_spots: list[str] = []  # a cause for each time that a fact was needed and could not be learned
        self.faults: list[tuple[str, Exception]] = []  # our own errors while working out effects
        self.answers: dict[object, Any] = {}
        self._probed: dict[str, bool] = {}  # by folder, whether it ignores letter case
        self._caseless: Caseless | None = None
        self._links: dict[str, set[str]] = {}  # the symlinks that were followed, by where they led
        self._real_folders = {"/": "/"}
        self._repositories: dict[str, Repository | None] = {}
        self._git_answers: dict[str, dict[tuple[str, ...], Answer]] = {}  # by work tree
        self._config_source = self
        self._project: str | None = None
        self._session_root = ""
        self.configs: dict[str, Config] = {}  # those that this call has needed so far, by root
        self.home = self.real(disk.join("/", env.get("HOME") or "/nonexistent"))

    def real(self, path: str, follow: bool = True, hops: int = 0) -> str:
        """The path as the disk spells it. It need not exist. Without `follow`, a final symlink stays itself."""
        known = self._real_folders.get(path)
        if known and follow:
            return known
        folder, _, name = path.rpartition("/")
        folder = self._real_folders.get(folder or "/") or self.real(folder, True, hops)
        if name in ("", ".", ".."):
            return disk.parent(folder) if name == ".." else folder
        result = disk.join(folder, name)
        found = disk.status(result)
        if found and folder not in self._probed:
            self._probe(folder, name)
        if self._caseless:
            result = disk.join(folder, self._caseless.name(folder, name))
        if found and found.st_mode & disk.TYPE_BITS == disk.LINK and follow:
            result = self._followed(result, hops)
        if follow:
            self._real_folders[path] = result
        return result

    def _followed(self, link: str, hops: int) -> str:
        if hops >= MAX_LINKS:
            return link
        target = self.real(disk.join(disk.parent(link), posix.readlink(link)), True, hops + 1)
        self._links.setdefault(target, set()).add(link)
        return target

    def _probe(self, folder: str, name: str) -> None:
        """Find out whether `folder` ignores letter case, by trying a name that it has in the other case."""
        twin = name.swapcase()
        if twin == name or not name.isascii():
            return
        self._probed[folder] = False
        if disk.kind(disk.join(folder, twin)):
            from harness.workspace.caseless import Caseless

            self._caseless = self._caseless or Caseless(self._probed)
            self._probed[folder] = not self._caseless.listing(folder).issuperset((twin, name))

    def ignores_case(self, path: str) -> bool:
        return self._caseless is not None and self._caseless.holds(path)

    def stored(self, path: str) -> str:
        """A path that git or a record of ours gave, in the letter case that `real` gives. No symlink is followed."""
        return self._caseless.path(path) if self._caseless else path

    def spellings(self, path: str) -> list[str]:
        """`path`, and the other names under which a program may open it.

        `~/dotfiles/zshrc` may be `~/.zshrc`, by a symlink that this call followed. On a Mac, so may `~/.ZSHRC`.
        """
        names, place = [path], path
        while self._links and place != "/":
            names += [link + path[len(place) :] for link in self._links.get(place, ())]
            place = disk.parent(place)
        for name in filter(self.ignores_case, names[:]) if self._caseless else ():
            bases = (self.work_tree(name), self.project, self.home)
            base = next((folder for folder in bases if folder and disk.within(name, folder)), "")
            names.append(base + name[len(base) :].lower())
        return list(dict.fromkeys(names))

    def repository(self, path: str) -> Repository | None:
        """The innermost repository whose work tree holds `path`."""
        if path not in self._repositories:
            found = None
            if disk.kind(disk.join(path, ".git"), follow=True):
                from harness.workspace.repository import open_repository

                found = open_repository(self, path)
            self._repositories[path] = found or (None if path == "/" else self.repository(disk.parent(path)))
        return self._repositories[path]

    def repository_rooted_at(self, root: str) -> Repository | None:
        """The repository whose work tree is `root` itself, and not one around it."""
        repository = self.repository(root)
        return repository if repository and repository.root == root else None

    def git_answers(self, root: str) -> dict[tuple[str, ...], Answer]:
        """What git has said about a work tree so far, by the question."""
        return self._git_answers.setdefault(root, {})

    def continue_from(self, earlier: Workspace) -> None:
        """Take over the settings and git's answers of a workspace since which the disk has not changed."""
        self._config_source, self.rule_keys = earlier._config_source, earlier.rule_keys
        self._git_answers = {} if earlier.git_timeouts else earlier._git_answers

    def assume_branch(self, root: str, branch: str) -> None:
        """Take the work tree at `root` to be on `branch`, or with none detached, even if either is gone."""
        from harness.workspace.repository import assumed_repository

        assumed = assumed_repository(self, root, branch)
        self._repositories = {path: found for path, found in self._repositories.items() if not disk.within(path, root)}
        self._repositories[root] = assumed

    def checkout(self, path: str, switched: dict[str, Checkout]) -> Checkout | None:
        """What is checked out at `path`, given the work trees that earlier commands `switched` or made."""
        repository = self.repository(path)
        while switched and path != "/" and (not repository or disk.within(path, repository.root)):
            if path in switched:
                return switched[path]
            path = disk.parent(path)
        return repository.checkout() if repository else None

    def work_tree(self, path: str) -> str:
        """The root of the work tree that holds `path`, if any. A dotfiles repository in the home folder is none."""
        repository = self.repository(path)
        return repository.root if repository and repository.root != self.home else ""

    @property
    @once
    def kit(self) -> str:
        return self.real(disk.join(self.cwd, KIT))

    @property
    def session_root(self) -> str:
        """The work tree that the session started in or, outside any, its folder."""
        if not self._session_root:
            start = self.real(disk.join(self.cwd, self._started_in or "."))
            self._session_root = self.work_tree(start) or start
        return self._session_root

    @property
    def current_root(self) -> str:
        """The work tree that the session is in now, which may be a worktree made since it started."""
        return self.work_tree(self.real(self.cwd)) or self.session_root

    rule_keys: Callable[[], dict[str, Key]] | None = None  # the keys of `[rules]`; `guard.with_rules` sets it

    approved: set[str] | None = None  # the keys of approved asks, for a replay; else the session's notes have them
    own_work: Callable[[], OwnWork] | None = None  # what the agent has made since the latest prompt; the hook sets it

    def config(self, root: str = "") -> Config:
        """The settings for the work tree at `root`; by default, the session's."""
        root = root or self.session_root
        if root not in self.configs:
            source = self._config_source
            self.configs[root] = self._load_config(root) if source is self else source.config(root)
        return self.configs[root]

    def _load_config(self, root: str) -> Config:
        stamps = [stamp(path) for path in layer_paths(self.home, root)]
        if not any(stamps):
            return Config(root, {}, [], [])
        from harness.workspace.config_cache import cached_config

        return cached_config(self, root, stamps)

    @property
    def project(self) -> str:
        """The folder the session works on; empty if that is the home folder or above it."""
        if self._project is None:
            moved = self.config().values.get("harness.project_root")
            roots = [self.expand(moved, self.session_root)] if moved else []
            self._project = next((root for root in (*roots, self.session_root) if not disk.within(self.home, root)), "")
        return self._project

    def expand(self, path: str, folder: str) -> str:
        """The real path for one that the user wrote: absolute, from `~`, or from `folder`."""
        return self.real(disk.join(folder, disk.from_home(path, self.home)))

    def in_project(self, path: str) -> bool:
        return bool(self.project) and disk.within(path, self.project)

    @property
    @once
    def temp(self) -> str:
        """`$TMPDIR`. A repository can set it, so one that names the user's own folders is not believed."""
        given = self.env.get("TMPDIR", "")
        folder = self.real(given) if given.startswith("/") else "/"
        if disk.within(self.home, folder) or self.repository(folder):
            return "/tmp"
        own_part = disk.relative(folder, self.home) if disk.below(folder, self.home) else folder
        return (
            folder
            if any(hint in own_part.lower() for hint in ("tmp", "temp", "scratch", "cache", "/var/f"))
            else "/tmp"
        )

    def temp_folder(self, path: str) -> str:
        """The temp folder that holds `path`, if any."""
        return next((folder for folder in (self.temp, *TEMP_FOLDERS) if disk.below(path, folder)), "")

    @once
    def is_scratch(self, path: str) -> bool:
        folder = self.temp_folder(path)
        if not folder or (disk.within(path, self.home) and disk.below(self.home, folder)):
            return False
        repository = self.repository(path)
        if repository and disk.below(repository.root, folder):
            return not self.temp_folder(self.project) and bool(self.temp_folder(repository.common_dir))
        return not (self.in_project(path) and disk.below(self.project, folder))

    def show(self, path: str) -> str:
        """`path` for a message."""
        if self.home != "/" and disk.within(path, self.home):
            path = "~" + path[len(self.home) :]
        return path.replace("\0", "…")

    @property
    def cli(self) -> str:
        """How to spell `harness` in a message, so that the command works whether or not it is on PATH."""
        folders = self.env.get("PATH", "").split(":")
        on_path = any(disk.kind(folder + "/harness", follow=True) == disk.FILE for folder in folders)
        return "harness" if on_path else self.quote(self.kit + "/bin/harness")

    exports_cli = False  # whether the start of a session puts `harness` on the PATH of the agent's shell

    @property
    def agents_cli(self) -> str:
        """How the agent is to spell `harness`. Only the bare name fits the allow rules."""
        return "harness" if self.exports_cli else self.cli

    def quote(self, path: str) -> str:
        """`path` for a command in a message."""
        from harness.text import shell_quotes

        if disk.below(path, self.home):
            return "~/" + shell_quotes.quote(disk.relative(path, self.home))
        return shell_quotes.quote(path)
