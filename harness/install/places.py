"""Where an install puts things."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from harness import KIT


@dataclass(frozen=True)
class Places:
    source: Path  # the kit to install from: a checkout, or the mirror itself
    home: Path
    config: Path

    @classmethod
    def find(cls) -> Places:
        source, home = Path(KIT), Path(os.path.abspath(Path.home()))
        config = Path(os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude")))
        # An installed copy looks after itself, also in a shell where CLAUDE_CONFIG_DIR is not set.
        installed = (source / "pins").is_file() and source.name == "harness"
        if installed and not os.environ.get("CLAUDE_CONFIG_DIR") and (config / "harness").resolve() != source:
            config = source.parent
        return cls(source, home, config)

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
        return self.config / "settings.json"

    @property
    def instructions(self) -> Path:
        return self.config / "CLAUDE.md"

    @property
    def linked(self) -> bool:
        return self.link.is_symlink() and self.link.resolve() == self.cli.resolve()
