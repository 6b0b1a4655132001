"""The file `pins` of an installed kit: what the installer found, so that no PATH or variable can choose it later.

The shell scripts read its first lines too, so a new field goes at the end.
"""

from __future__ import annotations

from harness import KIT
from harness.base import disk

NAME = "pins"
PLUGIN = "harness"  # the name of the kit as a plugin, which may not start with "claude-"


class Pins:
    """All empty for a kit that is not installed. The last two are set only in the plugin's mirror."""

    __slots__ = ("python", "home", "git_folder", "helper_folder", "plugin_folder", "plugin_digest")

    def __init__(
        self,
        python: str = "",
        home: str = "",
        git_folder: str = "",
        helper_folder: str = "",
        plugin_folder: str = "",
        plugin_digest: str = "",
    ) -> None:
        self.python = python
        self.home = home
        self.git_folder = git_folder
        self.helper_folder = helper_folder
        self.plugin_folder = plugin_folder
        self.plugin_digest = plugin_digest

    def content(self) -> bytes:
        lines = "\n".join([getattr(self, field) for field in self.__slots__]).rstrip("\n") + "\n"
        return lines.encode("utf-8", "surrogateescape")


def path_in(kit: str = KIT) -> str:
    return f"{kit}/{NAME}"


def is_installed(kit: str = KIT) -> bool:
    return bool(disk.kind(path_in(kit)))


def read_pins(kit: str = KIT) -> Pins:
    return Pins(*disk.read_text(path_in(kit)).split("\n")[: len(Pins.__slots__)])


def agent_name(name: str) -> str:
    """What the client calls one of our agents: under the plugin, it puts the plugin's name in front."""
    return f"{PLUGIN}:{name}" if read_pins().plugin_folder else name
