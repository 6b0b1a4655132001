"""The settings under which Copilot CLI or VS Code skips our hooks, which both do in silence."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from harness.clients.checkup import FAIL, WARN, Finding
from harness.clients.copilot import PROJECT_SWITCHES, USER_SETTINGS
from harness.clients.copilot.switches import ALL_OFF, SOME_OFF, settings_in, vs_code_switches
from harness.clients.installing import Places
from harness.clients.settings import Json
from harness.formats.saved_text import SavedText

VS_CODE_USER_SETTINGS = (".config/Code/User/settings.json", "Library/Application Support/Code/User/settings.json")


def of_user(places: Places) -> Iterator[Finding]:
    path = places.config / USER_SETTINGS
    current = _read(path)
    if current.get(ALL_OFF) is True:
        yield Finding(FAIL, "Copilot", f"`{ALL_OFF}` in {path} keeps the guard off", "Remove it.")
    if current.get(SOME_OFF):  # it lists hashes, which do not tell us whose hooks they are
        yield Finding(WARN, "Copilot", f"`{SOME_OFF}` in {path} may name hooks of ours", "Remove it, if it does.")
    for name in VS_CODE_USER_SETTINGS:
        yield from _of_vs_code(places.home / name)


def of_project(project: Path) -> Iterator[Finding]:
    """Each switch counts only once the folder is trusted, which one key press does."""
    names = [name for name in PROJECT_SWITCHES if _read(project / name).get(ALL_OFF) is True]
    for name in names:
        yield Finding(FAIL, "Copilot", f"`{ALL_OFF}` in {project / name} keeps the guard off here", "Remove it.")
    yield from _of_vs_code(project / ".vscode/settings.json")


def _of_vs_code(path: Path) -> Iterator[Finding]:
    for key in vs_code_switches(_read(path)):
        yield Finding(WARN, "VS Code", f"`{key}` in {path} keeps the guard off in VS Code", "Remove it.")


def _read(path: Path) -> Json:
    return settings_in(SavedText.read(path).text, path) if path.is_file() else {}
