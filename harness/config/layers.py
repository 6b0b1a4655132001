"""The files laid over one another, and what a repository's own may change before the user trusts it."""

from __future__ import annotations

from typing import Any

from harness.base import disk
from harness.base.atomic import is_masked
from harness.config import PROJECT_FILES, USER_FILE, Config, layer_paths, trust
from harness.config.file import ConfigFile, builtin_verdicts
from harness.config.schema import ANYONE, CUSTOM, KEYS, RULE_VERDICT, TIGHTENS, USER
from harness.workspace import Workspace


def files_for(workspace: Workspace, root: str) -> list[ConfigFile]:
    """The layers that exist, lowest first."""
    paths = [path for path in layer_paths(workspace.home, root) if disk.kind(path, follow=True) and not is_masked(path)]
    files = [ConfigFile(path, workspace.show(path)) for path in paths]
    backends = [file.values["harness.backend"] for file in files if "harness.backend" in file.values]
    if backends[-1:] == ["codex"]:
        own, codex, claude, settings = PROJECT_FILES
        order = [USER_FILE, own, claude, codex, settings]
        files.sort(key=lambda file: [file.path.endswith("/" + name) for name in order].index(True))
    return files


def is_users(file: ConfigFile, workspace: Workspace) -> bool:
    return file.path == disk.join(workspace.home, USER_FILE)


def combine(workspace: Workspace, root: str) -> Config:
    config = Config(root, {}, [], [])
    for file in files_for(workspace, root):
        own = is_users(file, workspace)
        # What a broken file means is in doubt, so it loosens nothing; but a typo must not cost its protection.
        may_loosen = not file.errors and (own or trust.is_trusted(workspace, root, file))
        config.problems += file.errors
        for name, value in file.values.items():
            key = KEYS.get(name, RULE_VERDICT)
            if key.who == USER and not own:
                if value != _current(config, name):
                    config.ignored.append(file.about(file.places[name], f"only ~/{USER_FILE} can set this"))
            elif may_loosen or _is_safe(name, value, _current(config, name)):
                if key.is_path and value != key.default:
                    value = workspace.expand(value, disk.parent(file.path) if own else root)
                if isinstance(value, list):
                    value = list(dict.fromkeys([*config.strings(name), *value]))
                elif isinstance(value, dict):
                    value = {**config.values.get(name, {}), **value}
                config.values[name] = value
            elif not file.errors:
                config.ignored.append(file.about(file.places[name], "needs `harness trust`"))
        for rule in file.custom.values():
            config.values.setdefault(CUSTOM, []).append({**rule, "root": "" if own else root})
    return config


def _current(config: Config, name: str) -> Any:
    default = KEYS[name].default if name in KEYS else builtin_verdicts()[name.partition(".")[2]]
    return config.values.get(name, default)


def _is_safe(name: str, value: Any, current: Any) -> bool:
    key = KEYS.get(name, RULE_VERDICT)
    if key.who == TIGHTENS:
        return key.choices.index(value) >= key.choices.index(current)
    return key.who == ANYONE or (set(value) <= set(current) if isinstance(value, list) else bool(value == current))
