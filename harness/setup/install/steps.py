"""The changes that a plan is made of. Each is atomic, so a run can be killed between any two."""

from __future__ import annotations

import os
import shutil
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterable, Iterator, NamedTuple

from harness import UserError
from harness.base import draft, processes, times
from harness.base.atomic import read_if_present, write_atomic
from harness.base.lock import Lock


class Step(NamedTuple):
    verb: str  # what the user is told; empty for housekeeping
    path: Path
    run: Callable[[], object]


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def changes(self) -> list[Step]:
        return [step for step in self.steps if step.verb]

    def apply(self) -> None:
        # One file answers for all in its folder. A link leads to another folder, so it answers for itself.
        paths = {
            step.path if os.path.islink(step.path) else os.path.dirname(step.path): step.path for step in self.changes
        }
        for path in paths.values():
            if folder := unwritable_folder(path):
                raise UserError(f"{folder} is not a folder that you can write to. Fix that, then try again.")
        for step in self.steps:
            step.run()


def unwritable_folder(path: Path) -> Path | None:
    """The closest parent that exists of the file that `path` leads to, if nothing can be made in it."""
    folder = next(parent for parent in Path(os.path.realpath(path)).parents if parent.exists())
    return None if folder.is_dir() and os.access(folder, os.W_OK | os.X_OK) else folder


@contextmanager
def lock(home: Path) -> Iterator[None]:
    """Let one installer run at a time. The lock is on the folder itself, so it leaves no file."""
    with ExitStack() as held:
        with suppress(OSError):  # some network disks cannot lock a folder
            held.enter_context(Lock(str(home)))
        yield


def backup_name(path: Path) -> Path:
    name = f"{path.name}.bak-{times.file_stamp()}"
    backup, number = path.with_name(name), 1
    while os.path.lexists(backup):
        number += 1
        backup = path.with_name(f"{name}-{number}")
    return backup


def back_up(path: Path, backup: Path) -> Step:
    return Step("save", backup, lambda: write_atomic(backup, path.read_bytes(), path.stat().st_mode & 0o777))


def edit(path: Path, before: bytes | None, after: bytes | None) -> Step:
    """Change a file of the user's, through any symlink. `None` stands for no file."""

    def run() -> None:
        if read_if_present(path) != before:  # a running client writes its settings too
            raise UserError(f"{path} was changed by another program just now. Try again.")
        if after is None:
            path.resolve().unlink()
        else:
            write_atomic(path, after)

    return Step("remove" if after is None else "create" if before is None else "update", path, run)


def copy(path: Path, data: bytes, mode: int, flush: bool = True) -> Step:
    def run() -> None:
        _drop_bytecode(path)  # Python would trust it after a change of the same size within the same second
        write_atomic(path, data, mode, flush)

    return Step("write", path, run)


def remove(path: Path) -> Step:
    def run() -> None:
        _drop_bytecode(path)
        path.unlink(missing_ok=True)

    return Step("remove", path, run)


def _drop_bytecode(path: Path) -> None:
    if path.suffix == ".py":
        shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)


def link(path: Path, target: Path) -> Step:
    def run() -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)

    return Step("link", path, run)


def precompile(python: str, package: Path, store: Path | None = None) -> Step:
    """Compile and bundle the package. By the pinned interpreter, since compiled code suits one version only."""
    argv = [python, "-I", "-S", str(Path(__file__).with_name("compiling.py")), str(package), str(store or "")]

    def run() -> None:
        if processes.run(argv).code:
            for stale in package.glob("__pycache__/bundle.*"):  # or the hook would go on running the old release
                stale.unlink()

    return Step("", package, run)


def sweep(folder: Path) -> Step:
    """Clear away the half-written files of a run that was killed."""

    def run() -> None:
        for temp in folder.glob(f".*{draft.SUFFIX}"):
            temp.unlink(missing_ok=True)

    return Step("", folder, run)


def remove_empty_folders(folders: Iterable[Path]) -> list[Step]:
    """Remove those of the folders that are empty by then, the innermost first."""
    return [_remove_if_empty(folder) for folder in sorted(folders, reverse=True)]


def _remove_if_empty(folder: Path) -> Step:
    def run() -> None:
        with suppress(OSError):
            folder.rmdir()

    return Step("", folder, run)
