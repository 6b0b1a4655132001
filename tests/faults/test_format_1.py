"""Every release must open the `~/.harness` of format 1. Never renew format-1.json: add a file for a new format."""

import gzip
import json
from pathlib import Path

from harness.base.store import digest
from support.lived import assert_nothing_lost, cli

FILES = json.loads(Path(__file__).with_name("format-1.json").read_text())


def test_the_names_of_stored_folders_stay():
    assert digest("a") == "af63dc4c8601ec8c"  # FNV-1a's published value


def test_it_opens(installed):
    def placed(text):
        for name in ("dirty", "main"):
            text = text.replace(f"@{name}@", f"{name}-{digest(str(installed.path(name) / '.git'))}")
        return text.replace("@home@", str(installed.home))

    for name, text in FILES.items():
        path, data = installed.home / ".harness" / placed(name), placed(text).encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    installed.path("dirty/notes.txt").unlink()
    installed.run("git worktree add -q .claude/worktrees/export -b feat/export", "main")
    assert "true" in cli(installed, "evidence list")
    assert_nothing_lost(installed)
