"""Setting the kit up for OpenCode, versions 1 and 2, which load the same plugin."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Iterator

from harness.clients.checkup import Finding
from harness.clients.installing import CANNOT_ASK, Installer, Places, Situation
from harness.clients.opencode import plugin_checks
from harness.clients.settings import Json

TEMPLATE = Path(__file__).with_name("plugin.js")


class OpenCodeInstaller(Installer):
    program = "opencode"
    option_help = "for OpenCode, version 1 or 2"
    instructions = (CANNOT_ASK,)
    owns_settings_file = True
    shared_skill_folders = (".claude/skills", ".agents/skills")

    def read_settings(self, path: Path) -> Json:
        return {}

    def own_file(self, launcher: list[str], hooks: Json) -> str:
        return TEMPLATE.read_text("utf-8").replace('["{launcher}"]', json.dumps(launcher))

    def blockers(self, places: Places) -> Iterator[Finding]:
        return plugin_checks.of_user(places)

    def project_findings(self, places: Places, situation: Situation) -> Iterator[Finding]:
        if places.is_installed:
            yield from self.blockers(places)
            yield from plugin_checks.of_project(places, situation.project)


INSTALLER = OpenCodeInstaller
