"""The helper's loop. It serves one call at a time, and the others queue for as long as none proves slow."""

from __future__ import annotations

import gc
import posix
import resource
import sys
import time

from harness import KIT, undo
from harness.base import bundle, crashlog, disk, helper_state, pins
from harness.base.draft import replace_file
from harness.base.lock import Lock
from harness.hooks import dispatch
from harness.hooks.helper import preload
from harness.hooks.helper.handover import Handover, HelperFault
from harness.hooks.helper.slots import Slot, Slots, new_fifo
from harness.hooks.helper.watchdog import Watchdog

IDLE_SECONDS = 1800
TICK_SECONDS = 1.0
MAX_BYTES = 52 << 20
FIELDS = len(dispatch.VARIABLES) + 5  # the tag, the client, the hook, the variables, the payload, and the tag again
# The helper loads modules as it needs them, so it depends on Python's library folders for as long as it runs.
LIBRARY = [folder for folder in sys.path if folder != KIT and disk.kind(folder)]
CODE = (bundle.PATH, pins.path_in(), KIT + "/harness/__init__.py", sys.executable, *LIBRARY)
WARM_UP = b'{"tool_name": "Bash", "tool_input": {"command": "git status 2>&1 | grep x | head; gh pr view; find ."}}'


class Helper:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.code = _code_stamp()
        self.unloaded = preload.module_names()
        self.watchdog = Watchdog()
        self.slots = Slots(folder, FIELDS)
        self.alive = new_fifo(folder + "/alive", posix.O_RDONLY)
        self.last_call = self.last_sweep = time.monotonic()

    def is_wanted(self) -> bool:
        """Whether to go on serving: the kit and Python are unchanged, the folder is ours, and calls still come."""
        is_in_use = time.monotonic() - self.last_call < IDLE_SECONDS
        return is_in_use and self.slots.is_ours() and _code_stamp() == self.code

    def run(self) -> None:
        """Serve until it is time to go. Launchers that still wait then read an EOF."""
        while True:
            slot = self.slots.next_request(0 if self.unloaded else TICK_SECONDS)
            if not self.is_wanted() or (slot and not self.serve(slot)):
                return
            try:
                self.tidy(slot)
            except FileNotFoundError:  # the folder has just been removed
                return

    def serve(self, slot: Slot) -> bool:
        """Answer one call. False when it is time to go."""
        self.last_call = time.monotonic()
        self.watchdog.begin(lambda: self.slots.turn_away(slot))
        try:
            return (slot.field_count != FIELDS or self.answer(slot)) and _is_small()
        finally:
            self.watchdog.end()

    def answer(self, slot: Slot) -> bool:
        tag, client, name, *variables, payload, closing_tag = slot.fields()
        handover = Handover(tag.decode())
        if tag != closing_tag or not slot.send(tag + b"\n"):  # the launcher has left, and the call is none of ours
            return True
        pairs = [variable.decode("utf-8", "surrogateescape").partition("=") for variable in variables]
        env = {key: value for key, _, value in pairs if value}
        try:
            try:
                reply = dispatch.handle(name.decode(), payload, env, steps=handover.attempt, client=client.decode())
                text = (reply.err if reply.code else reply.out).encode("utf-8", "replace")
                if handover.is_awaited():  # a late reply may lack its records and its undo
                    slot.send(b"%d:%d\n%s\0" % (reply.code, len(text), text))
                    handover.progress = ()  # nothing is left to hand over
            finally:  # also after a fault: the cold path does not repeat the handlers that asked for these
                handover.run_jobs()
            return not (handover.event and handover.event.workspace.config().is_off("hooks.warm"))
        except (Exception, HelperFault) as error:
            _give_up(self.folder, error, handover)  # while the launcher still waits, so that it finds the notes
            return False

    def tidy(self, served: Slot | None) -> None:
        if served:
            self.slots.retire(served)
            _reap()
            gc.collect()  # here, between two calls, and never during one
        elif self.unloaded:
            preload.load(self.unloaded.pop(0))
        gc.freeze()  # the rest is modules, and going through them each time would hold up the next call
        if time.monotonic() - self.last_sweep >= TICK_SECONDS:
            self.slots.sweep()
            self.last_sweep = time.monotonic()
        self.slots.refill()


def _give_up(folder: str, error: Exception | HelperFault, handover: Handover) -> None:
    """Leave the cause, which pauses new starts, and the call's progress. The cold path logs a fault that it has too."""
    cause = crashlog.cause_of(error.error if isinstance(error, HelperFault) else error)
    _leave_note(folder + "/fault", cause.encode())
    if handover.tag and handover.progress:
        _leave_note(handover.path, handover.note())


def _leave_note(path: str, data: bytes) -> None:
    """Write a file whole or not at all. Unlike `Store.write`, it does not bring back a folder that was removed."""
    try:
        replace_file(path, data)
    except OSError:  # a full disk, on which `helper.start` starts no other helper either
        pass


def _code_stamp() -> list[object]:
    statuses = [disk.status(path, follow=True) for path in CODE]
    return [status and (status.st_ino, status.st_mtime_ns) for status in statuses]


def _is_small() -> bool:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak < (MAX_BYTES if sys.platform == "darwin" else MAX_BYTES // 1024)  # Linux counts in kilobytes


def _reap() -> None:
    try:
        while posix.waitpid(-1, posix.WNOHANG)[0]:
            pass
    except ChildProcessError:
        pass


def main() -> None:
    folder = helper_state.run_folder()
    if not folder or not helper_state.is_private(folder):
        return
    posix.chdir("/")
    try:
        with Lock(folder + "/lock", seconds=0, create=True) as lock:
            posix.ftruncate(lock.descriptor, 0)
            posix.write(lock.descriptor, b"%d\n" % posix.getpid())
            _warm_up_and_serve(folder)
    except BlockingIOError:  # another helper was first
        pass


def _warm_up_and_serve(folder: str) -> None:
    warm_up = Handover("")
    try:
        dispatch.handle("pre-tool", WARM_UP, {"HOME": "/nonexistent"}, steps=warm_up.attempt)
        _serve_all(folder)
    except (Exception, HelperFault) as error:
        _give_up(folder, error, warm_up)


def _serve_all(folder: str) -> None:
    undo.stay_resident()
    gc.freeze()
    helper = Helper(folder)
    disk.remove(folder + "/starting")
    helper.run()
