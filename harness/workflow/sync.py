"""The project's client files, generated from harness.toml. Only entries that a sync added are ever removed."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.base.atomic import leads_out, write_atomic
from harness.base.store import Store, digest
from harness.clients import default_client, settings
from harness.config import OWN_FILE
from harness.config.file import ConfigFile
from harness.formats import json_edits
from harness.formats.saved_text import SavedText
from harness.plans import CODE_PATHS
from harness.plans.code_paths import entry_of
from harness.workspace import Workspace
from harness.workspace.config_files import read_file
from harness.workspace.projects import protected_folder

SETTINGS = f"{default_client().home_folder}/{default_client().settings_file}"


class Update(NamedTuple):
    """A file as it is, and the text that it should have."""

    saved: SavedText
    text: str


def sync(workspace: Workspace, root: str, write: bool = True) -> dict[str, Update]:
    """Bring the files up to date, or without `write` only compare. Returns those that were out of date, by name."""
    source = _source(workspace, root)
    store, record = Store(workspace.home), f"{protected_folder(workspace, root, write)}/synced-{digest(root)}.json"
    ours, updates = store.record(record, **dict.fromkeys((CODE_PATHS, SETTINGS), (list, str))), {}
    for name, key, merge in (
        (CODE_PATHS, "plan.code_folders", _code_paths),
        (SETTINGS, "guard.secret_paths", _denials),
    ):
        path = Path(root, name)
        saved = SavedText.read(path)
        text, ours[name] = merge(saved, list(dict.fromkeys(source.values.get(key, []))), ours.get(name, []))
        if text != saved.text:
            if leads_out(path, root):
                raise UserError(f"{name} is a link that leads out of the project, so nothing was synced.")
            updates[name] = Update(saved, text)
    if write:
        for name, update in updates.items():
            write_atomic(Path(root, name), update.saved.as_bytes(update.text))
        store.write(record, json.dumps(ours).encode())
    return updates


def _source(workspace: Workspace, root: str) -> ConfigFile:
    workspace.config(root).check_enabled("sync")
    if not Path(root, OWN_FILE).is_file():
        raise UserError(f"There is no {OWN_FILE} in {workspace.show(root)}. Write one with: harness init")
    source = read_file(workspace, f"{root}/{OWN_FILE}", OWN_FILE)
    if source.errors:
        raise UserError("\n".join(source.errors))
    return source


def _code_paths(saved: SavedText, folders: list[str], ours: list[str]) -> tuple[str, list[str]]:
    """The file's text with `folders` in it and the rest of `ours` out, and the lines that are ours from now on."""
    wanted, added = _by_entry(folders), _by_entry(ours)
    there = _by_entry([saved.text])
    dropped = added.keys() - wanted.keys()
    text = "".join(line for line in saved.text.splitlines(keepends=True) if not _by_entry([line]).keys() & dropped)
    missing = [line for entry, line in wanted.items() if entry not in there]
    theirs = there.keys() - added.keys()
    return _appended(text, missing, saved.newline), [line for entry, line in wanted.items() if entry not in theirs]


def _by_entry(texts: list[str]) -> dict[str, str]:
    """The lines that name something, by what the guard reads in them: `Lib/`, `./lib` and `lib # note` are one."""
    lines = [line.strip() for text in texts for line in text.splitlines()]
    return {entry: line for line in lines if (entry := entry_of(disk.folded(line)))}


def _appended(text: str, lines: list[str], newline: str) -> str:
    if lines and text and not text.endswith("\n"):
        text += newline
    return text + "".join(line + newline for line in lines)


def _denials(saved: SavedText, patterns: list[str], ours: list[str]) -> tuple[str, list[str]]:
    """The settings' text with a deny rule for each pattern, and the rules that are ours from now on."""
    value = settings.parse(saved.text, Path(SETTINGS))
    if not isinstance(value.get("permissions", {}).get("deny", []), list):
        raise UserError(f"{SETTINGS}: `permissions.deny` must be a list, [...]. Fix it, then try again.")
    rules = dict.fromkeys(f"Read({path})" for pattern in patterns for path in _client_paths(pattern))
    ours = settings.set_rules(value, list(rules), ours, "deny")
    return json_edits.update(saved.text, value), ours


def _client_paths(pattern: str) -> list[str]:
    """A pattern as the client spells it. There `//` opens an absolute path, `/` one from the root; ours is either."""
    if pattern.startswith("~/") or "/" not in pattern.rstrip("/"):
        return [pattern]
    if pattern.startswith("/"):
        return [pattern, "/" + pattern]
    return ["/" + (pattern[2:] if pattern.startswith("./") else pattern)]
