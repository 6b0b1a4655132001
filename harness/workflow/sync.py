"""The project's client files, generated from harness.toml. Only entries that a sync added are ever removed."""

from __future__ import annotations

import json
from pathlib import Path

from harness import UserError
from harness.base import disk
from harness.base.atomic import read_as_saved, write_atomic
from harness.base.store import Store, digest
from harness.clients import settings
from harness.config import OWN_FILE
from harness.config.file import ConfigFile
from harness.formats import json_edits
from harness.plans.branch import CODE_PATHS
from harness.workspace import Workspace
from harness.workspace.projects import protected_folder

SETTINGS = ".claude/settings.json"


def sync(workspace: Workspace, root: str, write: bool = True) -> dict[str, tuple[str, str]]:
    """The files that were out of date, each with its old and new text."""
    if workspace.config(root).is_off("sync.enable"):
        raise UserError("Sync is turned off here: `enable` is false under [sync].")
    if not Path(root, OWN_FILE).is_file():
        raise UserError(f"There is no {OWN_FILE} in {workspace.show(root)}. Write one with: harness init")
    source = ConfigFile(f"{root}/{OWN_FILE}", OWN_FILE)
    if source.errors:
        raise UserError("\n".join(source.errors))
    store, record = Store(workspace.home), f"{protected_folder(workspace, root, write)}/synced-{digest(root)}.json"
    ours, changes = store.record(record, **dict.fromkeys((CODE_PATHS, SETTINGS), (list, str))), {}
    for name, key, merge in (
        (CODE_PATHS, "plan.code_folders", _code_paths),
        (SETTINGS, "guard.secret_paths", _denials),
    ):
        path = Path(root, name)
        before = read_as_saved(path)
        after, ours[name] = merge(before, list(dict.fromkeys(source.values.get(key, []))), ours.get(name, []))
        if after != before:
            if Path(root).resolve() not in path.resolve().parents:
                raise UserError(f"{name} is a link that leads out of the project, so nothing was synced.")
            changes[name] = (before, after)
    if write:
        for name, (_, after) in changes.items():
            write_atomic(Path(root, name), after.encode("utf-8", "surrogateescape"))
        store.write(record, json.dumps(ours).encode())
    return changes


def _folder(line: str) -> str:
    """One spelling for `Lib/`, `./lib` and `lib # note`; empty for a line that names none."""
    path = f" {line}".expandtabs().partition(" #")[0].strip()
    return path and disk.folded(disk.normal(f"/{path}"))


def _code_paths(text: str, folders: list[str], ours: list[str]) -> tuple[str, list[str]]:
    wanted = {_folder(line): line.strip() for folder in folders for line in folder.splitlines()}
    wanted.pop("", None)
    added = set(map(_folder, ours))
    body = text.lstrip("\ufeff")
    lines = [(line, _folder(line)) for line in body.splitlines(keepends=True)]
    kept = "".join(line for line, entry in lines if not entry or entry in wanted or entry not in added)
    there = {entry for _, entry in lines}
    missing = [folder for entry, folder in wanted.items() if entry not in there]
    newline = "\r\n" if "\r\n" in text else "\n"
    if missing and kept and not kept.endswith("\n"):
        kept += newline
    after = text[: len(text) - len(body)] + kept + "".join(each + newline for each in missing)
    return after, [folder for entry, folder in wanted.items() if entry in added or entry not in there]


def _denials(text: str, patterns: list[str], ours: list[str]) -> tuple[str, list[str]]:
    value = settings.parse(text, Path(SETTINGS))
    if not isinstance(value.get("permissions", {}).get("deny", []), list):
        raise UserError(f"{SETTINGS}: `permissions.deny` must be a list, [...]. Fix it, then try again.")
    rules = dict.fromkeys(f"Read({path})" for pattern in patterns for path in _client_paths(pattern))
    ours = settings.set_rules(value, list(rules), ours, "deny")
    return json_edits.update(text, value), ours


def _client_paths(pattern: str) -> list[str]:
    """To the client, `//` opens an absolute path, and `/` one from the project's root. Our `/` means either."""
    if pattern.startswith("~/") or "/" not in pattern.rstrip("/"):
        return [pattern]
    if pattern.startswith("/"):
        return [pattern, "/" + pattern]
    return ["/" + (pattern[2:] if pattern.startswith("./") else pattern)]
