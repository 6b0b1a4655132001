"""Why Gemini CLI would run no hook of ours, and not say so."""

from __future__ import annotations

import os
import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Iterator

from harness.base.quickjson import value_at
from harness.clients.checkup import FAIL, OK, WARN, Finding
from harness.clients.gemini import CLIENT
from harness.clients.gemini.switches import switch_in
from harness.formats.json_edits import object_in
from harness.formats.saved_text import SavedText

SYSTEM_FOLDER = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
EXTENSION, EXTENSION_HOOKS = Path("extensions/claude-harness"), "hooks/hooks.json"  # in the client's folder
HOW_TO_TRUST = "Start `gemini` there and trust the folder, or type /permissions if you declined before."
SETS_BASH_ENV = re.compile(r"^[ \t]*(export[ \t]+)?BASH_ENV[ \t]*[=:]", re.MULTILINE)


def in_users_settings(config: Path) -> Iterator[Finding]:
    system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{SYSTEM_FOLDER}/settings.json"
    for path in (config / "settings.json", Path(system)):
        yield from _switched_off(path)


def in_project(config: Path, project: Path) -> Iterator[Finding]:
    if is_trusted(config, project):
        yield Finding(OK, CLIENT.title, "this folder is trusted, so its hooks run here")
    elif _loads_our_extension(config, project):
        yield Finding(OK, CLIENT.title, f"this folder is not trusted, so the extension {EXTENSION.name} runs the hooks")
    else:
        detail = f"{project} is not trusted and the extension {EXTENSION.name} is off, so no hook runs there"
        yield Finding(FAIL, CLIENT.title, detail, HOW_TO_TRUST)
    if project / CLIENT.home_folder != config:
        yield from _switched_off(project / CLIENT.home_folder / "settings.json")
    variables = _variables_file(config, project)
    if variables and SETS_BASH_ENV.search(SavedText.read(variables).text):
        detail = f"{variables} sets BASH_ENV, whose script runs before each hook and can end it"
        yield Finding(WARN, CLIENT.title, detail, "Read that script, or remove the line.")


def _loads_our_extension(config: Path, project: Path) -> bool:
    """Of the paths that it was turned on or off for (`!`), the last that takes in the project decides."""
    if not (config / EXTENSION / EXTENSION_HOOKS).is_file():
        return False
    if value_at(_read(config / "settings.json"), "security", "allowedExtensions"):  # which leaves out all local ones
        return False
    rules = value_at(_read(config / EXTENSION.parent / "extension-enablement.json"), EXTENSION.name, "overrides")
    given = map(str, rules if isinstance(rules, list) else [])
    matching = [rule for rule in given if fnmatchcase(f"{project.resolve()}/", rule.lstrip("!"))]
    return not (matching and matching[-1].startswith("!"))


def is_trusted(config: Path, project: Path) -> bool:
    """Whether the client trusts the folder. Of the rules that take it in, the one with the longest path decides."""
    forced = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
    if forced == "false" or os.environ.get("GEMINI_RESTRICTED_MODE") == "true":
        return False
    if forced == "true" or value_at(_read(config / "settings.json"), "security", "folderTrust", "enabled") is False:
        return True
    rules = _read(Path(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or config / "trustedFolders.json"))
    folder = project.resolve()
    for path in sorted(rules, key=len, reverse=True):
        covered = Path(path).parent if rules[path] == "TRUST_PARENT" else Path(path)
        if _folded(covered.resolve()) in map(_folded, (folder, *folder.parents)):
            return rules[path] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def _folded(path: Path) -> str:
    """On macOS the client writes and compares these paths in lower case."""
    return str(path).lower() if sys.platform == "darwin" else str(path)


def _switched_off(path: Path) -> Iterator[Finding]:
    if key := switch_in(_read(path)):
        yield Finding(
            FAIL, CLIENT.title, f"`{key}` in {path} turns our hooks off", "Remove it, then restart the client."
        )


def _variables_file(config: Path, project: Path) -> Path | None:
    """The one .env file that the client loads: the nearest."""
    folders = [place for folder in (project, *project.parents) for place in (folder / CLIENT.home_folder, folder)]
    return next((folder / ".env" for folder in (*folders, config, config.parent) if (folder / ".env").is_file()), None)


def _read(path: Path) -> dict[str, Any]:
    return object_in(SavedText.read(path).text, path)
