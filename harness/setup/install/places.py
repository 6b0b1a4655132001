"""Where an install puts things."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import NamedTuple

from harness import CODEX_MARK, KIT

PACKAGE = "claude_harness"  # the kit's folder in the Python package


class Places(NamedTuple):
    source: Path  # the kit to install from: a checkout, or the mirror itself
    home: Path
    config: Path
    is_codex: bool = False

    @classmethod
    def find(cls, client: str = "auto") -> Places:
        """Each client has a copy of the kit of its own. With "auto", that of the running copy, or Claude Code."""
        source, home = Path(KIT), Path(os.path.abspath(Path.home()))
        runs_for_codex = (source / CODEX_MARK).is_file()
        is_codex = client == "codex" or (client == "auto" and runs_for_codex)
        given = os.environ.get("CODEX_HOME" if is_codex else "CLAUDE_CONFIG_DIR")
        config = Path(os.path.abspath(os.path.expanduser(given or home / (".codex" if is_codex else ".claude"))))
        # An installed copy looks after itself, also in a shell where the variable is not set.
        installed = (source / "pins").is_file() and source.name == "harness" and runs_for_codex == is_codex
        if installed and not given and (config / "harness").resolve() != source:
            config = source.parent
        return cls(source, home, config, is_codex)

    @property
    def client(self) -> str:
        return "Codex" if self.is_codex else "Claude Code"

    @property
    def installer(self) -> str:
        """What to run, for messages. The package's user has no checkout."""
        flag = " --codex" * self.is_codex
        if self.source.name == PACKAGE:
            return f"`harness install{flag}`"
        return f"`bash install.sh{flag}` from a checkout of the kit"

    def is_packages(self, command: str | Path) -> bool:
        """Whether that leads to the running package's `harness`, as the link of pipx or uv does."""
        own = Path(sys.executable).with_name("harness")
        return self.source.name == PACKAGE and os.path.realpath(command) == os.path.realpath(own)

    @property
    def other(self) -> Places:
        return Places.find("claude" if self.is_codex else "codex")

    @property
    def is_installed(self) -> bool:
        return (self.mirror / "harness").is_dir()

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
        return self.home / ".local/bin/harness"

    @property
    def settings(self) -> Path:
        return self.config / ("hooks.json" if self.is_codex else "settings.json")

    @property
    def instructions(self) -> Path:
        return self.config / ("AGENTS.md" if self.is_codex else "CLAUDE.md")

    @property
    def linked(self) -> bool:
        return self.link.is_symlink() and self.link.resolve() == self.cli.resolve()
