"""Running another program. The per-call hooks use `spawn`, since importing `subprocess` takes as long as a verdict."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Callable, Union

from harness import UserError

PIPE, NOWHERE = subprocess.PIPE, subprocess.DEVNULL
Process = subprocess.Popen
Stream = Union[int, IO[bytes], None]  # None is this process's own


class ProgramError(UserError):
    """A program could not be started, took too long or failed. `reason` is the system's, if it would not start."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason


class ProgramMissingError(ProgramError):
    pass


class ProgramTimeoutError(ProgramError):
    pass


class ProgramFailedError(ProgramError):
    pass


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: bytes
    stderr: bytes

    @property
    def output(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def errors(self) -> str:
        return self.stderr.decode(errors="replace")

    def checked(self, what: str) -> Finished:
        """Itself, if the program succeeded. `what` names it in the error otherwise."""
        if self.code:
            said = (self.output + self.errors).strip()
            raise ProgramFailedError(f"{what} failed with exit code {self.code}.\n{said}".strip())
        return self


def start(
    argv: Sequence[str],
    folder: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    streams: tuple[Stream, Stream, Stream] = (PIPE, PIPE, PIPE),
    in_child: Callable[[], object] | None = None,
) -> subprocess.Popen[bytes]:
    """Start a program with these three standard `streams`. `in_child` is called in the new process first."""
    stdin, stdout, stderr = streams
    try:
        return subprocess.Popen(
            argv, cwd=folder, env=env, stdin=stdin, stdout=stdout, stderr=stderr, preexec_fn=in_child
        )
    except OSError as error:
        if error.filename != argv[0]:  # it is about the folder
            raise
        if isinstance(error, FileNotFoundError):
            raise ProgramMissingError(f"{argv[0]} was not found. Install it, or put its folder on PATH.") from None
        raise ProgramError(f"{argv[0]} could not be run: {error.strerror}.", error.strerror or "") from None


def run(
    argv: Sequence[str],
    folder: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    seconds: float | None = None,
) -> Finished:
    """Run a program to its end, whatever its exit code."""
    with start(argv, folder, env) as process:
        try:
            stdout, stderr = process.communicate(stdin, seconds)
        except subprocess.TimeoutExpired:
            raise ProgramTimeoutError(f"{os.path.basename(argv[0])} gave no answer in {seconds:g} s.") from None
        finally:
            process.kill()  # nothing, if it has ended
    return Finished(process.returncode, stdout, stderr)
