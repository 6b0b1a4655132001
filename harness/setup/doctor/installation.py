"""What the checks look at."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness import UserError
from harness.base.store import SANDBOX_VARIABLE, Store
from harness.clients.choice import chosen_client
from harness.clients.settings import Json
from harness.config import Config
from harness.setup import plugin
from harness.setup.install import pins
from harness.setup.install.pins import Pins
from harness.setup.install.places import Places
from harness.setup.install.registration import our_hooks, read_settings
from harness.workspace import Workspace


class ReadOnlyWorkspace(Workspace):
    def config(self, root: str = "") -> Config:
        """Without the cache, which the usual way writes to."""
        from harness.config.layers import combine

        root = root or self.session_root
        if root not in self.configs:
            self.configs[root] = combine(self, root)
        return self.configs[root]


@dataclass(frozen=True)
class Installation:
    places: Places
    workspace: Workspace
    full: bool

    @classmethod
    def at(cls, folder: str, full: bool) -> Installation:
        workspace = ReadOnlyWorkspace(folder, {**os.environ, "CLAUDE_PROJECT_DIR": folder})
        client = chosen_client(workspace)
        places = Places.find(client)
        is_only_other = client == "auto" and not places.is_installed and places.other.is_installed
        return cls(places.other if is_only_other else places, workspace, full)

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
    def enabled_plugins(self) -> list[str]:
        listed = (self.settings or {}).get("enabledPlugins")
        pairs = listed.items() if isinstance(listed, dict) else ()
        return [name for name, is_on in pairs if is_on and name.startswith(plugin.NAME + "@")]

    @property
    def plugin_mirror(self) -> Path | None:
        """The one that runs this doctor, or else an enabled plugin's."""
        data = (self.places.config / "plugins/data" / name.replace("@", "-") for name in self.enabled_plugins)
        kits = self.places.source, *(folder / "kit" for folder in data)
        return next((kit for kit in kits if plugin.origin(str(kit))), None)

    @property
    def is_plugin(self) -> bool:
        """The plugin answers, since install.sh has registered nothing."""
        is_installed = our_hooks(self.settings or {}, "PreToolUse") and (self.places.mirror / "pins").is_file()
        return not is_installed and bool(self.enabled_plugins or self.plugin_mirror)

    @property
    def kit(self) -> Path:
        """The copy that the hooks run."""
        return (self.is_plugin and self.plugin_mirror) or self.places.mirror

    @property
    def reinstall(self) -> str:
        return f"Run {self.places.installer}, then restart the client."

    @property
    def repair(self) -> str:
        return f"Delete {self.kit}, then start a new session." if self.is_plugin else self.reinstall

    @cached_property
    def settings(self) -> Json | None:
        """None if they cannot be read, which one check reports for all."""
        try:
            return read_settings(self.places.settings)
        except (UserError, OSError):
            return None

    @property
    def pins(self) -> Pins:
        return pins.read(self.kit)

    def python(self, *args: str, stdin: str = "") -> tuple[int, str]:
        """The exit code and output of the hook's Python, run with none of the user's config or grants."""
        python = self.pins.python if os.access(self.pins.python, os.X_OK) else sys.executable
        with tempfile.TemporaryDirectory() as home:
            done = subprocess.run(
                [python, "-I", "-S", "-B", "-X", "utf8", *args],
                input=stdin.encode(),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=home,
                env={"HOME": home, "PATH": os.environ.get("PATH", os.defpath), "TMPDIR": os.path.dirname(home)},
                timeout=300 if self.full else 60,
            )
        return done.returncode, done.stdout.decode(errors="replace").strip()


def some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
