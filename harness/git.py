"""Git and other programs, as commands run them. Unlike the guard's questions, a failure says why."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from harness import UserError

# Inherited from a git hook or alias, these would point git at another repository.
REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")


class CommandError(UserError):
    pass


def run(command: list[str], folder: Path, what: str, stdin: bytes = b"", timeout: int | None = None) -> bytes:
    env = {key: value for key, value in os.environ.items() if key not in REDIRECTS}
    env.update(OPENSPEC_TELEMETRY="0", GIT_OPTIONAL_LOCKS="0")
    try:
        done = subprocess.run(command, cwd=folder, env=env, input=stdin, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise CommandError(f"{what} did not finish in {timeout} seconds.") from None
    if done.returncode:
        said = (done.stdout + done.stderr).decode("utf-8", "replace").strip()
        raise CommandError(f"{what} failed with exit code {done.returncode}.\n{said}".strip())
    return done.stdout


class Git:
    def __init__(self, root: Path, *settings: str) -> None:
        self.root = root
        self.options = [word for setting in settings for word in ("-c", setting)]

    def raw(self, *args: str, stdin: bytes = b"") -> bytes:
        return run(["git", *self.options, *args], self.root, f"git {args[0]}", stdin)

    def __call__(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.raw(*args, stdin=stdin)).rstrip("\n")

    def ask(self, *args: str) -> str:
        """Empty where git answers no by its exit code."""
        try:
            return self(*args)
        except CommandError:
            return ""

    def commit_of(self, revision: str) -> str:
        return self.ask("rev-parse", "--quiet", "--verify", revision + "^{commit}")

    def staged(self, name: str) -> tuple[str, ...]:
        """The mode and blob id that the index has for a file, or nothing."""
        return tuple(self("ls-files", "--stage", "--", f":(literal){name}").split()[:2])

    def own_path(self, name: str) -> Path:
        return self.root / self("rev-parse", "--git-path", name)

    def move(self, ref: str, commit: str, expected: str) -> None:
        """Only if `ref` is still at `expected`. For both, empty means that it does not exist."""
        self("update-ref", "-m", "harness adopt", *([ref, commit] if commit else ["-d", ref]), expected)
