"""What makes the kit a Claude Code plugin. `python3 -m harness.clients.claude.plugin_manifests` writes the files."""

from __future__ import annotations

import json
from pathlib import Path

from harness import KIT, __version__
from harness.base.atomic import write_atomic
from harness.base.pins import PLUGIN
from harness.clients.hook_entries import kit_hooks

DESCRIPTION = "A guard, a memory and a process for coding agents"
LAUNCHER = '/bin/bash -p "${CLAUDE_PLUGIN_ROOT}/hooks/harness.sh" --plugin "${CLAUDE_PLUGIN_DATA}"'


def manifests() -> dict[str, str]:
    """The text of each generated file."""
    about, author = {"name": PLUGIN, "description": DESCRIPTION}, {"name": "The claude-harness contributors"}
    values = {
        ".claude-plugin/plugin.json": {**about, "version": __version__, "author": author},
        ".claude-plugin/marketplace.json": {**about, "owner": author, "plugins": [{**about, "source": "./"}]},
        "hooks/hooks.json": {"hooks": kit_hooks(Path(KIT), LAUNCHER)},
    }
    return {name: json.dumps(value, indent=2) + "\n" for name, value in values.items()}


if __name__ == "__main__":
    for file_name, text in manifests().items():
        write_atomic(Path(KIT, file_name), text.encode(), 0o644)
