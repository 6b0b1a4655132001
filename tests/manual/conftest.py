import os

import pytest

from support.box import Box

PROJECT = {
    "Plans.md": "| Task | Content | DoD | Depends | Status |\n|---|---|---|---|---|\n"
    + "".join(f"| {task} | Export CSV | Tests pass | - | cc:TODO |\n" for task in ("2.1", 3, 4, 5)),
    "Makefile": "test:\n\ttrue\n",
    "package.json": "{}\n",
    "conftest.py": "",
    ".claude/roles/tester.md": "# Tester\n",
    ".claude/skills/ship/SKILL.md": "---\nname: ship\ndescription: Use when shipping.\n---\n",
    ".claude/agents/scout.md": "---\nname: scout\ndescription: Use when lost.\n---\n",
}
# These would reach a model, a forge or this machine's scheduler. Here they only refuse.
OUTSIDE = ("claude", "codex", "mmx", "gh", "tea", "systemctl", "launchctl")
PROGRAMS = {
    **dict.fromkeys(OUTSIDE, "echo 'not available here' >&2; exit 1"),
    "openspec": "mkdir openspec",  # the real one, which is slow to start, runs in tests/forge
    "editor": """sed -i.old 's/"label": ""/"label": "right"/' "$1\"""",
}


@pytest.fixture(scope="session")
def _reader():
    with Box() as box:
        box.write("home/bin", {name: f"#!/bin/sh\n{script}\n" for name, script in PROGRAMS.items()})
        box.env["PATH"] = os.pathsep.join([f"{box.home}/.local/bin", f"{box.home}/bin", box.env["PATH"]])
        box.env["EDITOR"] = "editor"
        box.write("feature", PROJECT)
        box.run("chmod +x ~/bin/*; git add -A; git commit -qm tasks", "feature")
        box.run("git clone -q --bare . ~/remotes/shop.git; git clone -q ~/remotes/shop.git ~/code/shop", "feature")
        box.install()
        yield box


@pytest.fixture
def reader(_reader):
    """The home of one who reads the manual: the kit installed, a plan in "feature", and its clone ~/code/shop."""
    yield _reader
    _reader.reset()
