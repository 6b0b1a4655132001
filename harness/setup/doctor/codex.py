"""Whether Codex will call us."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Iterator

from harness.config.codex import hooks_are_on, table
from harness.setup.doctor import client, kit
from harness.setup.doctor.installation import Installation
from harness.setup.install import check
from harness.setup.install.check import FAIL, WARN, Finding
from harness.setup.install.codex import read_config, user_config
from harness.setup.install.places import Places


def codex(patient: Installation) -> Iterator[Finding]:
    """Beside Claude Code, Codex has a copy of the kit of its own, which is checked here."""
    places = patient.places if patient.places.is_codex else Places.find("codex")
    if places.is_installed and not patient.places.is_codex:
        other = replace(patient, places=places)
        for finding in (*client.registration(other), *kit.files(other), *kit.pins(other)):
            yield finding._replace(subject="Codex")
    if places.is_installed:
        yield from check.codex_setup(places)
        yield from _project_switch(places, Path(patient.workspace.session_root))


def _project_switch(places: Places, root: Path) -> Iterator[Finding]:
    """Report a project whose own config turns hooks off. Codex reads that only in a project that the user trusts."""
    path, user = root / ".codex/config.toml", user_config(places)
    if hooks_are_on(user) and not hooks_are_on(user, read_config(path)):
        if table(user, "projects", str(root)).get("trust_level") == "trusted":
            yield Finding(FAIL, "Codex", f"`features.hooks` in {path} keeps the guard off here", "Remove it.")
        else:
            yield Finding(WARN, "Codex", f"`features.hooks` in {path} turns the guard off once trusted", "Remove it.")
