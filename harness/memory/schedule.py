"""The schedule that runs `harness daemon run-once`: a LaunchAgent on macOS, a systemd user timer on Linux."""

from __future__ import annotations

import os
import plistlib
import sys
from pathlib import Path

from harness import KIT, UserError
from harness.base import processes
from harness.base.atomic import write_atomic
from harness.clients import default_client
from harness.workspace import Workspace

NAME = "claude-harness-memory"
MINUTES = 30
PASSED_ON = ("HOME", "PATH", "MMX_CONFIG_DIR")  # a scheduler's own PATH has neither mmx nor Node


class Schedule:
    def __init__(self, workspace: Workspace, platform: str = sys.platform) -> None:
        self.env = workspace.env
        self.is_launchd = platform == "darwin"
        self.service = f"gui/{os.getuid()}/{NAME}"
        # An installed kit outlives the checkout that this may be run from.
        installed = default_client().folder(workspace) + "/harness/bin/harness"
        program = installed if os.path.isfile(installed) else os.path.abspath(KIT + "/bin/harness")
        self.argv = ["/usr/bin/env", "bash", program, "daemon", "run-once"]
        if self.is_launchd:
            self.paths = [Path(workspace.home, "Library/LaunchAgents", NAME + ".plist")]
        else:
            config = self.env.get("XDG_CONFIG_HOME", "")
            units = Path(config if config.startswith("/") else workspace.home + "/.config", "systemd/user")
            self.paths = [units / f"{NAME}.service", units / f"{NAME}.timer"]

    @property
    def is_installed(self) -> bool:
        return any(path.exists() for path in self.paths)

    @property
    def is_active(self) -> bool:
        if self.is_launchd:
            return not self._problem("print", self.service)
        return not self._problem("is-active", f"{NAME}.timer")

    def install(self) -> None:
        was_installed = self.is_installed
        for path, content in zip(self.paths, self._contents()):
            write_atomic(path, content, 0o644)
        if self.is_launchd:
            self._problem("bootout", self.service)  # launchd refuses to load a job twice
            problem = self._problem("bootstrap", os.path.dirname(self.service), str(self.paths[0]))
        else:
            problem = self._problem("daemon-reload") or self._problem("enable", "--now", f"{NAME}.timer")
        if problem:
            if not was_installed:
                self._remove_files()
            raise UserError(f"{problem}. Without a schedule, memory is still compacted as sessions start and end.")

    def uninstall(self) -> None:
        stop = ("bootout", self.service) if self.is_launchd else ("disable", "--now", f"{NAME}.timer")
        problem = self._problem(*stop)
        if problem and self.is_active:
            raise UserError(f"{problem}. The schedule is still in place.")
        self._remove_files()
        if not self.is_launchd:
            self._problem("daemon-reload")

    def _remove_files(self) -> None:
        for path in self.paths:
            path.unlink(missing_ok=True)

    def _contents(self) -> list[bytes]:
        env = {name: self.env[name] for name in PASSED_ON if name in self.env}
        if self.is_launchd:
            job = {"Label": NAME, "ProgramArguments": self.argv, "EnvironmentVariables": env}
            return [plistlib.dumps({**job, "StartInterval": MINUTES * 60, "ProcessType": "Background"})]
        head = "[Unit]\nDescription=Compact claude-harness project memory\n\n"
        variables = " ".join(_quoted(f"{name}={value}") for name, value in env.items())
        command = " ".join(_quoted(word).replace("$", "$$") for word in self.argv)
        service = f"[Service]\nType=oneshot\nNice=10\nEnvironment={variables}\nExecStart={command}\n"
        timer = f"[Timer]\nOnActiveSec=5min\nOnUnitActiveSec={MINUTES}min\n\n[Install]\nWantedBy=timers.target\n"
        return [os.fsencode(head + service), os.fsencode(head + timer)]

    def _problem(self, *args: str) -> str:
        """Run the scheduler's own tool. Empty if that went well."""
        argv = ["launchctl", *args] if self.is_launchd else ["systemctl", "--user", *args]
        try:
            done = processes.run(argv, env=self.env, seconds=30)
        except processes.ProgramError as error:
            return str(error).rstrip(".")
        return f"`{' '.join(argv)}` failed: {done.errors.strip() or done.code}" if done.code else ""


def _quoted(word: str) -> str:
    """One word of a unit file, which reads C escapes and % specifiers even inside quotes."""
    escaped = "".join(f"\\x{ord(letter):02x}" if letter < " " or letter in '"\\' else letter for letter in word)
    return '"' + escaped.replace("%", "%%") + '"'
