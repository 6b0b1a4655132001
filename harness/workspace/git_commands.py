"""Running git to change a repository. Questions go to `Repository`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from harness.base import processes
from harness.workspace.git import index_files
from harness.workspace.objects import read_texts
from harness.workspace.repository import Repository

# Inherited from a git hook or alias, these would point git at another repository.
REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")
# Git asks for a password on the terminal, whatever its input is, and would wait there unseen.
FIXED_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "OPENSPEC_TELEMETRY": "0"}


def run(
    command: list[str], folder: Path | str, what: str, stdin: bytes = b"", timeout: int | None = None, **variables: str
) -> bytes:
    """The output of git, or of a program that runs git. `what` names it if it fails."""
    env = {key: value for key, value in os.environ.items() if key not in REDIRECTS}
    env.update(FIXED_VARIABLES, **variables)
    return processes.run(command, folder, env, stdin, timeout).checked(what).stdout


def fetch(folder: str, remote: str, refspec: str, *options: str, seconds: int) -> None:
    """Renew just what the refspec names, so that no setting has it move or prune tags or local branches."""
    command = ["git", "fetch", "--quiet", *options, "--no-tags", "--refmap=", "--", remote, refspec]
    run(command, folder, f"Fetching {remote}", timeout=seconds)


class Git:
    def __init__(self, folder: Path | str, *settings: str) -> None:
        self.folder = str(folder)
        self.options = [word for setting in ("diff.autoRefreshIndex=false", *settings) for word in ("-c", setting)]
        self.variables: dict[str, str] = {}

    @property
    def root(self) -> Path:
        return Path(self.folder)

    def raw(self, *args: str, stdin: bytes = b"") -> bytes:
        return run(["git", *self.options, *args], self.folder, f"git {args[0]}", stdin, None, **self.variables)

    def __call__(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.raw(*args, stdin=stdin)).rstrip("\n")

    def ask(self, *args: str, stdin: bytes = b"") -> str:
        """Git's output, or nothing where git answers no by its exit code."""
        try:
            return self(*args, stdin=stdin)
        except processes.ProgramFailedError:
            return ""

    def commit_of(self, revision: str) -> str:
        return self.ask("rev-parse", "--quiet", "--verify", revision + "^{commit}")

    def texts(self, revision: str, names: list[str]) -> dict[str, str]:
        """Each file as `revision` has it, from one process. Empty for one that it lacks."""

        def git(*args: str, stdin: str) -> str:
            return self.raw(*args, stdin=os.fsencode(stdin)).decode("utf-8", "surrogateescape")

        objects = {name: f"{revision}:{name}" for name in names if "\n" not in name}
        return {**dict.fromkeys(names, ""), **read_texts(git, objects)}

    def staged(self, names: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """For each file, the mode and blob id that the index has, or nothing."""
        entries = list(names)
        listed = self("ls-files", "--stage", "-z", "--", *(f":(literal){name}" for name in entries)) if entries else ""
        files = index_files(listed)
        return {name: files.get(name, ()) for name in entries}

    def own_path(self, name: str) -> Path:
        return self.root / self("rev-parse", "--git-path", name)

    def move(self, ref: str, commit: str, expected: str) -> None:
        """Point `ref` at `commit`, if it is still at `expected`. For both, empty means that the ref does not exist."""
        self("update-ref", "-m", "harness adopt", *([ref, commit] if commit else ["-d", ref]), expected)


class Worktree:
    def __init__(self, record: dict[str, str]) -> None:
        self.path = record["worktree"]
        self.ref = record.get("branch", "")  # empty for a detached HEAD
        self.commit = record.get("HEAD", "")
        self.locked = "locked" in record


def worktrees(repository: Repository) -> list[Worktree]:
    """The main checkout comes first."""
    listed, end = repository.git("worktree", "list", "--porcelain", "-z"), "\0"
    if listed is None:  # git before 2.36
        listed, end = repository.line("worktree", "list", "--porcelain"), "\n"
    records = [dict(line.partition(" ")[::2] for line in block.split(end)) for block in listed.split(end * 2)]
    return [Worktree(record) for record in records if "worktree" in record]
