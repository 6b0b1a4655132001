"""Run a command as if it were run directly, and store what came of it."""

from __future__ import annotations

import os
import select
import shlex
import signal
import time
from contextlib import suppress

from harness import UserError
from harness.base import disk, processes
from harness.guard.runs.command_line import steps_of
from harness.guard.runs.suites import hidden_failures, hidden_status
from harness.workflow.evidence import records
from harness.workflow.evidence.output import Output
from harness.workflow.evidence.project import Project
from harness.workflow.evidence.records import CHANGES_KEPT, Record
from harness.workflow.evidence.tree import fingerprint, manifest
from harness.workspace.detect import own_command
from harness.workspace.redactor import redactor_for
from harness.workspace.repository import Repository

DRAIN_SECONDS = 1.0


def collect(repository: Repository, argv: list[str], task_id: str) -> tuple[Record, str]:
    """The run and its log, for the caller to save."""
    workspace, root = repository.workspace, repository.root
    task, plan = records.task_named(workspace, root, task_id)
    command, folder = shlex.join(argv), workspace.real(workspace.cwd)
    project = Project(repository)
    if not argv:
        command, folder = project.on_own_code(own_command(repository)), root
        argv = ["/bin/sh", "-c", command]
    if not command:
        raise UserError("No test or build command was found here. Name one: harness evidence collect -- COMMAND")
    if foreign := project.foreign_code(command, folder):
        raise UserError(f"Nothing was run: {foreign}.")
    branch, commit = repository.checkout().branch, repository.commit("HEAD")
    before, output, started = manifest(repository), Output(), time.time()
    exit_code = _run(argv, folder, output)
    seconds = time.time() - started
    try:
        after = manifest(repository)
    except (UserError, OSError):  # the command broke the repository, or is still changing it
        after = {}
    steps, counts = steps_of(command, folder, {}), output.counts.result()
    record = Record(
        id=os.urandom(4).hex(),
        started=started,
        seconds=seconds,
        task=task,
        plan=plan,
        command=redactor_for(workspace).command(command),
        root=root,
        folder=os.path.relpath(folder, root),
        branch=branch,
        commit=commit,
        tree=fingerprint(before),
        changed=sorted({name for name, _ in before.items() ^ after.items()})[:CHANGES_KEPT],
        exit_code=exit_code,
        counts=counts,
        doubt=hidden_status(steps) or ("" if exit_code else hidden_failures(steps, counts)),
    )
    return record, output.log(redactor_for(workspace))


def _pass_on(output: Output, stream: int, data: bytes) -> None:
    output.add(stream, data)
    with suppress(OSError):  # `| head` must not cost the run
        disk.write_all(stream, data)


def _run(argv: list[str], folder: str, output: Output) -> int:
    """Run the command to its end, and return the status that a shell would give."""
    try:
        child = processes.start(argv, folder, streams=(None, processes.PIPE, processes.PIPE))
    except processes.ProgramError as error:
        missing = isinstance(error, processes.ProgramMissingError)
        cause = "command not found" if missing else error.reason
        _pass_on(output, 2, os.fsencode(f"harness: {argv[0]}: {cause}\n"))
        return records.NOT_FOUND if missing else records.NOT_EXECUTABLE
    received = []

    def forward(number: int, _: object) -> None:
        received.append(number)
        if number != signal.SIGINT or not os.isatty(0):  # a terminal sends Ctrl-C to the child itself
            child.send_signal(number)

    wanted = [number for number in records.INTERRUPTIONS if signal.getsignal(number) != signal.SIG_IGN]  # nohup
    handlers = {number: signal.signal(number, forward) for number in wanted}
    try:
        with child:
            _relay(child, output)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if child.returncode < 0:
        return records.SIGNALLED - child.returncode
    # A run that was cut short has not passed, even if it cleans up and exits 0.
    return records.SIGNALLED + received[0] if received else child.returncode


def _relay(child: processes.Process[bytes], output: Output) -> None:
    """Pass the output on until the pipes close, or soon after the child ends: a server may hold them for ever."""
    streams = {pipe.fileno(): stream for stream, pipe in ((1, child.stdout), (2, child.stderr)) if pipe}
    deadline = float("inf")
    while streams and time.monotonic() < deadline:
        if child.poll() is not None:
            deadline = min(deadline, time.monotonic() + DRAIN_SECONDS)
        for pipe in select.select(list(streams), [], [], 0.1)[0]:
            if data := os.read(pipe, 1 << 20):
                _pass_on(output, streams[pipe], data)
            else:
                del streams[pipe]
    for stream in (1, 2):
        output.add(stream, b"")
