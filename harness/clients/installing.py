"""`Installer`: what the installer and the doctor need to know of a client.

A client with a settings file of its own has a subclass, `INSTALLER`, in the module `installer` of its folder.
"""

from __future__ import annotations

import json
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Mapping

from harness.clients import settings
from harness.clients.answers import Answer, read_answer
from harness.clients.checkup import Finding
from harness.clients.hook_entries import GUARD_EVENT
from harness.clients.model import Client
from harness.clients.registry import DEFAULT
from harness.clients.settings import Json

CANNOT_ASK = (
    "A call that needs the user's approval is BLOCKED. Give them the `harness allow` line from the message, and wait."
)
PACKAGE = "claude_harness"  # the kit's folder in the Python package


@dataclass(frozen=True)
class Places:
    """Where an install for one client puts things. Each client has a copy of the kit of its own, the mirror."""

    installer: Installer
    source: Path  # the kit to install from: a checkout, the package, or the mirror itself
    home: Path
    config: Path  # the client's folder

    @property
    def client(self) -> Client:
        return self.installer.client

    @property
    def mirror(self) -> Path:
        return self.config / "harness"

    @property
    def manifest(self) -> Path:
        return self.mirror / "manifest.json"

    @property
    def cli(self) -> Path:
        return self.mirror / "bin/harness"

    @property
    def link(self) -> Path:
        """The command on the user's PATH, which all clients share."""
        return self.home / ".local/bin/harness"

    @property
    def settings(self) -> Path:
        return self.config / self.client.settings_file

    @property
    def instructions(self) -> Path | None:
        """The user's file that gets our block. Without one, the hook tells our instructions as a session starts."""
        return self.config / self.client.instructions_file if self.client.instructions_file else None

    def read_settings(self) -> Json:
        return self.installer.read_settings(self.settings)

    @property
    def is_installed(self) -> bool:
        return (self.mirror / "harness").is_dir()

    @property
    def is_linked(self) -> bool:
        return self.link.is_symlink() and self.link.resolve() == self.cli.resolve()

    @property
    def is_from_package(self) -> bool:
        return self.source.name == PACKAGE

    @property
    def install_command(self) -> str:
        """What to run, for messages. The package's user has no checkout."""
        return self.command_with("" if self.installer.is_default else f" --{self.client.name}")

    def command_with(self, option: str) -> str:
        if self.is_from_package:
            return f"`harness install{option}`"
        return f"`bash install.sh{option}` from a checkout of the kit"

    @property
    def how_to_reinstall(self) -> str:
        return f"Run {self.install_command}, then restart the client."


@dataclass(frozen=True)
class Companion:
    """Another tool, which gets a config file from us if it is in use and has none."""

    title: str
    is_in_use: bool
    path: Path
    config: bytes


@dataclass(frozen=True)
class Situation:
    """What the doctor has found out before it asks a client."""

    project: Path
    settings: Json  # the user's; empty if they cannot be read
    kit: Path  # the copy that the hooks run
    is_plugin: bool
    is_in_sandbox: bool


class Installer:
    """The defaults suit a client that keeps its hooks in the shape of hooks/settings.hooks.json, and needs no more."""

    program = ""  # its command
    option_help = ""  # for the installer's `--<name>`
    exposed_parts: tuple[str, ...] = ("skills",)  # the kit's folders that it looks for directly in its own
    project_instructions: tuple[str, ...] = ()  # the files that it reads in a project, the usual one first
    instructions: tuple[str, ...] = ()  # what its agent has to know beyond the process rules
    after_adoption = ""  # what the user is told to do next
    shared_skill_folders: tuple[str, ...] = ()  # other clients' skills that it loads too, from the home folder

    # Its settings file.
    guard_event = GUARD_EVENT  # its name for the event before a tool call
    owns_settings_file = False  # whether the whole file is ours, and not just our entries in it
    allows_comments = False
    required_settings: Mapping[str, object] = {}  # without which it does not accept the file
    blocks_on_failing_hook = False  # whether a hook command whose script is gone would lock the user out

    def __init__(self, client: Client) -> None:
        self.client = client

    @property
    def is_default(self) -> bool:
        return self.client.name == DEFAULT

    # Finding it.

    def is_found(self, places: Places) -> bool:
        """Whether the user has this client. An editor may have no command on PATH, but it has its folder."""
        return bool(shutil.which(self.program)) or places.config.is_dir()

    def read_settings(self, path: Path) -> Json:
        return settings.read(path, self.allows_comments)

    # What an install adds.

    def own_file(self, launcher: list[str], hooks: Json) -> str:
        """The text of a settings file that is all ours. `launcher` is the command, up to the hook's name."""
        return json.dumps({**self.required_settings, "hooks": hooks}, indent=2) + "\n"

    def fit_hooks(self, hooks: Json) -> Json:
        """The hook groups to register, by event, given all that the kit has. A hook may stand in place of a group."""
        return hooks

    def extra_files(self, hooks: Json) -> dict[str, Json]:
        """Further JSON files that are all ours, by their names in its folder. `hooks` are those that it is to have."""
        return {}

    def warning_reply(self, warning: str) -> list[Json]:
        """The lines of a hook's reply that show a warning and let the call run."""
        return [{"systemMessage": warning}]

    def extra_instructions(self, places: Places) -> str:
        """What follows the process rules in its instructions file."""
        if not self.instructions:
            return ""
        on_path = f"If `harness` is not on PATH, it is `{shlex.quote(str(places.cli))}`."
        points = "".join(f"- {point}\n" for point in (on_path, *self.instructions))
        return f"\n## In {self.client.title}\n\n{points}"

    def allow_rules(self, kit: Path) -> list[str]:
        return []

    def sandbox_paths(self, home: Path, kit: Path) -> dict[str, list[str]]:
        """The entries that its sandbox needs, by the dotted key of their list in the settings."""
        return {}

    def companion(self, places: Places) -> Companion | None:
        return None

    # Putting a call to the hook, as the client would.

    def call_payload(self, tool: str, tool_input: Json, cwd: Path) -> Json:
        """The payload that it sends before a tool call, given in the common spelling."""
        return {"cwd": str(cwd), "hook_event_name": self.guard_event, "tool_name": tool, "tool_input": tool_input}

    def read_answer(self, code: int, out: str, err: str) -> Answer:
        return read_answer(code, out, err)

    # Checks. They only read.

    def blockers(self, places: Places) -> Iterable[Finding]:
        """The settings of the user's under which it runs no hook. An install ends with these."""
        return ()

    def next_step(self, places: Places) -> str:
        """What the user still has to do after an install, if a restart is not enough."""
        return ""

    def settings_findings(self, places: Places, current: Json) -> Iterable[Finding]:
        """What `--check` and the doctor say of its settings file."""
        return ()

    def readiness(self, places: Places) -> Iterable[Finding]:
        """What `--check` says of its other files."""
        return self.blockers(places)

    def project_findings(self, places: Places, situation: Situation) -> Iterable[Finding]:
        """What else the doctor says of whether it will call us in this project."""
        return ()

    def plugin_mirrors(self, places: Places, current: Json) -> dict[str, Path]:
        """The names under which the kit is enabled as its plugin, each with the folder of its mirror."""
        return {}
