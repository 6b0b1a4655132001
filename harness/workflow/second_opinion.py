"""Run the second-opinion program, the Codex CLI, once. It never outlives us, and not answering is an error."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import UserError
from harness.base import disk, processes
from harness.clients import default_client
from harness.clients.event import PROJECT_VARIABLE
from harness.clients.user_words import KIT_BRIEF
from harness.sessions import SESSION, TRANSCRIPT
from harness.workspace.git_commands import REDIRECTS
from harness.workspace.redactor import redactor_for
from harness.workspace.repository import Repository

READ_ONLY, WRITE = "read-only", "workspace-write"
SETTINGS = (
    'approval_policy="never"',  # nothing is escalated out of the sandbox
    "shell_environment_policy.ignore_default_excludes=false",  # its commands get no *KEY*, *SECRET* or *TOKEN*
)
# They would make Codex's hooks take its session for the caller's.
SESSION_VARIABLES = (SESSION, TRANSCRIPT, PROJECT_VARIABLE, default_client().exports_variable)
SIGNED_OUT = ("401 unauthorized", "not logged in", "codex login", "sign in again", "missing environment variable")
# Its stdin is a pipe from us, which closes however we end, by SIGKILL too.
WATCHDOG = 'trap "" TERM; read -r _; kill -s TERM -- -$$; rm -rf -- "$@"; sleep 1; kill -s KILL -- -$$'


def program() -> str:
    found = shutil.which("codex")
    if not found:
        raise UserError("Codex is not installed. Run `npm install -g @openai/codex`, then `codex login`.")
    return os.path.abspath(found)


@contextlib.contextmanager
def _process_group(*leftovers: str) -> Iterator[int]:
    """A group that ends with this block or this process. `leftovers` are then removed."""
    argv = ["/bin/sh", "-c", WATCHDOG, "sh", *filter(None, leftovers)]
    streams = (processes.PIPE, processes.NOWHERE, processes.NOWHERE)
    with processes.start(argv, streams=streams, in_child=os.setpgrp) as watchdog:
        yield watchdog.pid
        os.killpg(watchdog.pid, signal.SIGKILL)  # Codex has exited, so its strays need no notice


def ask(
    repository: Repository,
    prompt: str,
    sandbox: str,
    seconds: int,
    marker: str = "",
    is_wanted: Callable[[], bool] = lambda: True,
) -> str:
    """Codex's last message. The file `marker` is removed if we are killed."""
    redactor = redactor_for(repository.workspace)
    argv = [program(), "exec", "--sandbox", sandbox, "--color", "never", "--json"]
    argv += [word for setting in SETTINGS for word in ("-c", setting)]
    env = {key: value for key, value in os.environ.items() if key not in (*REDIRECTS, *SESSION_VARIABLES)}
    with tempfile.TemporaryDirectory(prefix="harness-codex-") as folder:
        question, answer, log = (Path(folder, name) for name in ("prompt", "answer", "log"))
        # A file, because an argument has a size limit and shows in `ps`.
        question.write_text(f"{KIT_BRIEF}\n\n{prompt}", "utf-8", "replace")
        with question.open("rb") as given, log.open("wb") as said, _process_group(folder, marker) as group:
            argv += ["--output-last-message", str(answer), "-"]
            client = processes.start(argv, repository.root, env, (given, said, said), lambda: os.setpgid(0, group))
            _wait(client, seconds, is_wanted)
        if client.returncode:
            raise _failure(client.returncode, redactor.text(log.read_text("utf-8", "replace")))
        text = disk.decode(disk.read_bytes(str(answer)), "replace").replace("\r\n", "\n").strip()
    if not text:
        raise UserError("Codex ended without an answer.")
    return redactor.text(text)


def _wait(client: processes.Process[bytes], seconds: int, is_wanted: Callable[[], bool]) -> None:
    deadline = time.monotonic() + seconds
    while client.poll() is None:
        if time.monotonic() > deadline:
            raise UserError(f"Codex timed out after {seconds} seconds and was stopped. --timeout gives it longer.")
        if not is_wanted():
            raise UserError("Codex was stopped, because the session ended.")
        time.sleep(0.05)


def _failure(code: int, log: str) -> UserError:
    last = "\n".join(log.strip().splitlines()[-2:])[-600:]
    if any(sign in last.lower() for sign in SIGNED_OUT):
        return UserError(f"Codex is signed out. Run `codex login`. It said:\n{last}")
    return UserError(f"Codex failed with exit code {code}. It said:\n{last}")
