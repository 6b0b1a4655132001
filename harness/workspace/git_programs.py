"""Keep git from running the programs that a repository's own config names. An unpacked archive can carry any.

A look at the config files tells whether they could name one. Only then is git asked what they say.
"""

from __future__ import annotations

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

# By section, the keys that name a program. Neither kind of name can be quoted or escaped in a config file.
PROGRAM_KEYS = {
    "filter": ("clean", "smudge", "process"),
    "diff": ("textconv", "command", "external"),
    "gpg": ("program", "defaultkeycommand"),
    "hook": ("command",),
    "merge": ("driver",),
    "lfs": ("clean", "smudge", "path"),  # git-lfs starts these: its extensions and transfer agents
}
STOCK_PROGRAMS = ("git-lfs", "git-crypt")
STOCK_ACTIONS = ("clean", "smudge", "filter-process", "diff")
USERS_SCOPES = ("system", "global", "command", "unknown")  # the last is the file that comes with Apple's git
GITLINK = b"\0\0\xe0\0"  # a submodule's mode in the index
MODE_TO_NAME = 38  # bytes, in an entry of an index of version 2 with SHA-1
WHOLE = 1 << 31


class UnknownProgramsError(Exception):
    """What the config would have git run cannot be told or cannot be turned off."""


class Overrides:
    """Collects `settings` for `git -c`, which also reach the git that runs in a submodule.

    `ask` gives the output of git in a folder, and `locate` the path of an installed program.
    """

    def __init__(self, ask: Callable[..., str], locate: Callable[[str], str]) -> None:
        self.settings: dict[str, str] = {}
        self._ask = ask
        self._locate = locate
        self._seen: set[tuple[int, int]] = set()

    def add(self, folder: str, location: tuple[str, ...], with_submodules: bool) -> None:
        """Cover the repository that git finds from `folder`, or by the options in `location`."""
        found = disk.status(folder, follow=True)
        if not found or (found.st_dev, found.st_ino) in self._seen:
            return
        is_submodule = bool(self._seen)
        self._seen.add((found.st_dev, found.st_ino))
        places = [(folder, _git_dir(folder, ".git"))] if is_submodule else _places(folder, location)
        configs = [_config(git_dir) for _, git_dir in places]
        if any(map(_may_name_a_program, configs)):
            self._override(self._ask(folder, *location, "config", "--list", "--show-scope", "-z"))
        for (root, git_dir), config in zip(places, configs) if with_submodules else ():
            paths = _submodules(root, git_dir, is_plain=not (location or "worktree" in config or "sha256" in config))
            for path in self._ask_for_submodules(folder, location) if paths is None else paths:
                if disk.kind(path + "/.git"):
                    self.add(path, (), with_submodules)

    def _ask_for_submodules(self, folder: str, location: tuple[str, ...]) -> list[str]:
        root = self._ask(folder, *location, "rev-parse", "--show-toplevel")[:-1]
        entries = self._ask(folder, *location, "ls-files", "--stage", "--full-name", "-z", ":/").split("\0")
        return [root + "/" + entry.partition("\t")[2] for entry in entries if entry.startswith("160000")]

    def _override(self, listing: str) -> None:
        fields = listing.split("\0")
        entries = [(scope, *entry.partition("\n")[::2]) for scope, entry in zip(fields[::2], fields[1::2])]
        users = {key: value for scope, key, value in entries if scope in USERS_SCOPES}
        for scope, key, value in entries:
            section, (driver, _, name) = key.partition(".")[0], key.rpartition(".")
            if scope in USERS_SCOPES or name not in PROGRAM_KEYS.get(section, ()) or self._is_stock(value):
                continue
            if "=" in key:  # `-c` would end the key there
                raise UnknownProgramsError("its config names a program that cannot be turned off")
            self.settings[key] = users.get(key, "/bin/cat" if name == "textconv" else "")
            if section == "filter" and key not in users:
                # Git now compares the file's own bytes, so it is unchanged only if git holds exactly those.
                self.settings[driver + ".required"] = "false"

    def _is_stock(self, command: str) -> bool:
        """Whether it is what `git lfs install` or `git-crypt init` writes, for the program that is installed."""
        program, _, rest = command.partition(" ")
        program = program[1:-1] if program.startswith('"') and program.endswith('"') else program
        action, *options = rest.split(" ")
        name = disk.name(program)
        return (
            name in STOCK_PROGRAMS
            and program in (name, self._locate(name))
            and action in STOCK_ACTIONS
            and all(word in ("--", "%f", "--skip") or _is_key_name(word) for word in options)
        )


def _is_key_name(word: str) -> bool:
    option, _, name = word.partition("=")
    return option == "--key-name" and name.replace("-", "").replace("_", "").isalnum()


def _places(folder: str, location: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each work tree and git folder that git might settle on. It passes over a damaged one, and takes a bare one."""
    if location:
        return [(folder, _git_dir(folder, location[0].partition("=")[2] or location[1]))]
    places = []
    while True:
        if disk.kind(folder + "/.git"):
            places.append((folder, _git_dir(folder, ".git")))
        if disk.kind(folder + "/HEAD"):
            places.append((folder, folder))
        if folder == "/":
            return places
        folder = disk.parent(folder)


def _git_dir(folder: str, name: str) -> str:
    """Not tidied, since `..` may follow a symlink."""
    path = disk.join(folder, name)
    pointer = _pointer(path)
    return disk.join(path.rpartition("/")[0], pointer[8:]) if pointer.startswith("gitdir: ") else path


def _pointer(path: str) -> str:
    return disk.read_bytes(path, WHOLE).rstrip(b"\r\n").partition(b"\0")[0].decode("utf-8", "surrogateescape")


def _config(git_dir: str) -> str:
    """The text of the repository's own config files, in lower case."""
    files = (disk.join(git_dir, _pointer(git_dir + "/commondir")) + "/config", git_dir + "/config.worktree")
    return b"\n".join([disk.read_bytes(path, WHOLE) for path in files]).lower().decode("latin-1")


def _may_name_a_program(config: str) -> bool:
    return "[include" in config or any(
        f"[{section}" in config and any(key in config for key in keys) for section, keys in PROGRAM_KEYS.items()
    )


def _submodules(root: str, git_dir: str, is_plain: bool) -> list[str] | None:
    """Where the index may have submodules, whatever `.gitmodules` says. None if it takes git to tell."""
    index = disk.read_bytes(git_dir + "/index", WHOLE)
    shared = [name for name in disk.entries(git_dir) if name.startswith("sharedindex.")]
    if any(GITLINK in disk.read_bytes(f"{git_dir}/{name}", WHOLE) for name in shared):
        return None
    paths, at = [], index.find(GITLINK)
    if at >= 0 and (shared or not is_plain or not index.startswith(b"DIRC\0\0\0\2")):
        return None
    while at >= 0:
        name = index[at + MODE_TO_NAME : index.find(b"\0", at + MODE_TO_NAME)]
        paths.append(f"{root}/{name.decode('utf-8', 'surrogateescape')}")
        at = index.find(GITLINK, at + 1)
    return paths
