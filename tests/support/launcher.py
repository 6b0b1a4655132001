"""The installed launcher and its helper, driven as the client drives them."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from harness.base import helper_state
from harness.setup.corpus.runner import payload

BASH = os.environ.get("TEST_BASH", "/bin/bash")


def until(condition):
    """Waits for another process; the limit only turns a hang into a failure."""
    for _ in range(3000):
        if result := condition():
            return result
        time.sleep(0.01)
    raise AssertionError("it never happened")


class Session:
    def __init__(self, box):
        self.box = box
        self.kit = box.home / ".claude/harness"
        self.folder = Path((self.kit / "pins").read_text().splitlines()[3])

    def data(self, command, at="main", **fields):
        body = payload(self.box, "Bash", {"command": command}, at, **fields)
        return body if isinstance(body, bytes) else json.dumps(body).encode()

    def launch(self, name="pre-tool", **env):
        argv = [BASH, "-p", self.box.home / ".claude/hooks/harness.sh", name]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(argv, env={**self.box.env, "HARNESS_WARM": "", **env}, cwd=self.box.home, **pipes)

    def call(self, command, at="main", fields=None, **env):
        return self.finish(self.launch(**env), self.data(command, at, **fields or {}))

    def finish(self, launcher, data=None):
        out, err = launcher.communicate(data, timeout=60)
        return launcher.returncode, (out + err).decode()

    def start(self):
        self.finish(self.launch("session-start"), b"{}")
        return self.pid()

    def pid(self):
        until(lambda: helper_state.is_running(str(self.folder)) and any(self.folder.glob("*.out")))
        return int((self.folder / "lock").read_text())

    def warm_only(self, command, at="main", **env):
        """With the cold path out of reach, an answer can only be the helper's."""
        entry = self.kit / "hooks/harness_hook.py"
        entry.rename(entry.with_suffix(".away"))
        try:
            return until(lambda: (reply := self.call(command, at, **env)) and "is OFF" not in reply[1] and reply)
        finally:
            entry.with_suffix(".away").rename(entry)

    def is_gone(self):
        return not helper_state.is_running(str(self.folder))

    def held_up(self, **fields):
        """A launcher whose call the helper is judging, and a function that lets the judging end."""
        gate, tools = self.box.path("tmp") / "gate", Path((self.kit / "pins").read_text().splitlines()[2])
        hold_once = f"mkdir {gate}.used 2>/dev/null && mkdir {gate} && while [ -d {gate} ]; do sleep 0.02; done"
        slow = f'#!/bin/sh\n{hold_once}\nexec {tools}/git "$@"\n'
        self.box.write("tmp", {"git": slow})
        (self.box.path("tmp") / "git").chmod(0o755)
        pins = self.kit / "pins"
        pins.write_text(pins.read_text().replace(f"\n{tools}\n", f"\n{self.box.path('tmp')}\n"))
        pid = self.start()
        self.warm_only("ls")
        until(lambda: any(self.folder.glob("*.out")))
        time.sleep(0.1)
        launcher = self.launch()
        launcher.stdin.write(self.data("touch held", **fields))
        launcher.stdin.close()
        launcher.stdin = None
        until(gate.exists)
        return pid, launcher, gate.rmdir

    def end(self):
        with suppress(OSError, ValueError):
            if not self.is_gone():
                os.kill(int((self.folder / "lock").read_text()), signal.SIGKILL)
