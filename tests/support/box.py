"""The sandbox, with short ways to ask the guard. `at` is a place, "place/sub/folder" or a Path."""

import json
import os
import shlex
import time
from contextlib import suppress

from harness.hooks.dispatch import handle
from harness.setup.corpus.runner import payload, send
from harness.setup.corpus.sandbox import Sandbox, write_files
from harness.setup.corpus.snapshot import snapshot
from harness.setup.install import pinning
from harness.setup.install.contents import digest
from harness.setup.install.steps import precompile
from support import CASES, KIT

WRITING_HOOKS = (b"memory-refresh", b"recall-update", b"session-save", b"checkpoint", b"test-run")
DETACHED_WRITERS = tuple(b"harness_hook.py\0%s\0" % hook for hook in WRITING_HOOKS)


def _of_process(process, name):
    with open(f"/proc/{process}/{name}", "rb", buffering=0) as file:
        return file.read()


def _processes():
    return set(filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else ()))


class Box(Sandbox):
    hook = None  # the registered command line, once the kit is installed

    def __init__(self, parent=None):
        self._older_processes = _processes()
        super().__init__(parent)

    @property
    def guard(self):
        return self.hook or handle

    def reset(self):
        self._await_detached_work()
        super().reset()

    def __exit__(self, *error):
        self._await_detached_work()
        super().__exit__(*error)

    def _await_detached_work(self):
        """Or it would write into the next test's sandbox. Only Linux shows whose home folder a process has."""
        running = _processes()
        self._older_processes &= running  # the id of one that has ended is given out again
        for process in running - self._older_processes:
            deadline = time.monotonic() + 30
            with suppress(OSError):  # it has ended
                while self._may_write(process) and time.monotonic() < deadline:
                    time.sleep(0.01)

    def _may_write(self, process):
        words = _of_process(process, "cmdline")
        if not words:  # it is just starting; unless it is dead or the kernel's, and so has no program
            return bool(os.readlink(f"/proc/{process}/exe"))
        if not words.endswith(DETACHED_WRITERS):
            return False
        variables = _of_process(process, "environ")
        return not variables or b"HOME=" + bytes(self.home) in variables.split(b"\0")

    def judge(self, tool, tool_input, at="feature", project=None, **fields):
        """The Outcome (verdict, message, warning) of one call. `fields` go into the payload."""
        if project is None:
            project = at.partition("/")[0] if isinstance(at, str) else at
        return send(self, payload(self, tool, tool_input, at, **fields), project, self.guard)

    def bash(self, command, at="feature", **options):
        """The Outcome of a Bash call. The command is judged, never run."""
        return self.judge("Bash", {"command": command}, at, **options)

    def verdict(self, command, at="feature", **options):
        """Just "pass", "ask" or "deny"."""
        outcome = self.bash(command, at, **options)
        assert not outcome.warning  # or a crashed rule would look like a pass
        return outcome.verdict

    def write(self, at, files):
        write_files(self.path(at), files)

    def changes(self, at="home"):
        """The paths under `at`, relative to it, that differ from the saved state."""
        prefix = f"{self.path(at)}/"
        now = snapshot(self.path(at), self.known)
        paths = {path for path in (*now, *self.saved) if path.startswith(prefix)}
        return sorted(path[len(prefix) :] for path in paths if now.get(path) != self.saved.get(path))

    def install(self, *flags):
        self.env["HARNESS_WARM"] = "0"  # a test that wants the helper starts it, and ends it
        self.run(shlex.join(["bash", str(KIT / "install.sh"), *flags]))
        settings = json.loads((self.home / ".claude/settings.json").read_text())
        ((hook,),) = (group["hooks"] for group in settings["hooks"]["PreToolUse"])
        self.hook = shlex.join([hook["command"], *hook["args"]]) if "args" in hook else hook["command"]
        self.save()

    def shorten_corpus(self, client_folder=".claude"):
        """Have an installed kit ship only a few cases. Judging them all is most of a doctor's run."""
        name, folder = f"harness/{CASES.relative_to(KIT)}", self.home / client_folder
        few = b"".join(CASES.read_bytes().splitlines(keepends=True)[::40])
        (folder / name).write_bytes(few)
        manifest = folder / "harness/manifest.json"
        record = json.loads(manifest.read_text())
        record["files"][name] = [digest(few)]
        manifest.write_text(json.dumps(record))

    def rebuild_bundle(self):
        """After a change to the installed code. As an install does it, so only what has changed is compiled."""
        precompile(pinning.python(), self.home / ".claude/harness/harness", KIT / "harness/__pycache__").run()
