"""What the checks look at."""

from __future__ import annotations

import os
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness import UserError
from harness.base import processes
from harness.base.pins import Pins, is_installed, read_pins
from harness.base.store import SANDBOX_VARIABLE, Store
from harness.clients.choice import chosen_client
from harness.clients.event import PROJECT_VARIABLE, workspace_in
from harness.clients.hook_entries import guard_commands
from harness.clients.installing import Places, Situation
from harness.clients.settings import Json
from harness.guard import with_rules
from harness.setup.install.places import AUTO, find_places, others_of
from harness.workspace import Workspace


@dataclass(frozen=True)
class Installation:
    places: Places
    workspace: Workspace
    full: bool

    @classmethod
    def at(cls, folder: str, full: bool) -> Installation:
        """The installation for the project in `folder`: the chosen client's, or else the first that there is."""
        workspace = with_rules(workspace_in(folder, {**os.environ, PROJECT_VARIABLE: folder}))
        name = chosen_client(workspace)
        places = find_places(name)
        candidates = [places, *others_of(places)] if name == AUTO else []
        return cls(next((found for found in candidates if found.is_installed), places), workspace, full)

    @property
    def store(self) -> Store:
        return Store(self.workspace.home)

    @property
    def is_installed(self) -> bool:
        return (self.kit / "harness").is_dir()

    @property
    def is_in_sandbox(self) -> bool:
        return SANDBOX_VARIABLE in self.workspace.env

    @property
    def enabled_plugins(self) -> dict[str, Path]:
        """The names under which the kit is enabled as a plugin, each with the folder of its mirror."""
        return self.places.installer.plugin_mirrors(self.places, self.settings or {})

    @property
    def plugin_mirror(self) -> Path | None:
        """The mirror that runs this doctor, or else an enabled plugin's."""
        kits = self.places.source, *self.enabled_plugins.values()
        return next((kit for kit in kits if read_pins(str(kit)).plugin_folder), None)

    @property
    def is_plugin(self) -> bool:
        """Whether the plugin answers, since install.sh has registered nothing."""
        is_registered = guard_commands(self.settings or {}) and is_installed(str(self.places.mirror))
        return not is_registered and bool(self.enabled_plugins or self.plugin_mirror)

    @property
    def kit(self) -> Path:
        """The copy that the hooks run."""
        return (self.is_plugin and self.plugin_mirror) or self.places.mirror

    @property
    def situation(self) -> Situation:
        project = Path(self.workspace.session_root)
        return Situation(project, self.settings or {}, self.kit, self.is_plugin, self.is_in_sandbox)

    @property
    def repair(self) -> str:
        return f"Delete {self.kit}, then start a new session." if self.is_plugin else self.places.how_to_reinstall

    @cached_property
    def settings(self) -> Json | None:
        """The client's settings. None if they cannot be read, which one check reports for all."""
        try:
            return self.places.read_settings()
        except (UserError, OSError):
            return None

    @property
    def pins(self) -> Pins:
        return read_pins(str(self.kit))

    def python(self, *args: str, stdin: str = "") -> tuple[int, str]:
        """The exit code and output of the hook's Python, run with none of the user's config or grants."""
        python = self.pins.python if os.access(self.pins.python, os.X_OK) else sys.executable
        with tempfile.TemporaryDirectory() as home:
            env = {"HOME": home, "PATH": os.environ.get("PATH", os.defpath), "TMPDIR": os.path.dirname(home)}
            argv = [python, "-I", "-S", "-B", "-X", "utf8", *args]
            done = processes.run(argv, home, env, stdin.encode(), seconds=300 if self.full else 60)
        return done.code, (done.output + done.errors).strip()
