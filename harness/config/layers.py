"""The files laid over one another, and what a repository's own may change before the user trusts it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable

from harness.base import disk
from harness.config import USER_FILE, Config
from harness.config.file import ConfigFile, Setting
from harness.config.schema import ANYONE, BACKEND_FILES, CUSTOM, TIGHTENS, USER


@dataclass(frozen=True)
class Layer:
    """A config file, and how far it counts. The user's own file is always trusted."""

    file: ConfigFile
    is_users: bool
    is_trusted: bool

    @property
    def may_loosen(self) -> bool:
        """Whether it can loosen the guard. What a broken file means is in doubt, so that can only tighten it."""
        return self.is_trusted and not self.file.errors


def in_order(files: list[ConfigFile]) -> list[ConfigFile]:
    """The files, lowest first: the chosen backend's goes above those of the other backends."""
    backends = [file.values["harness.backend"] for file in files if "harness.backend" in file.settings]
    if not backends or backends[-1] not in BACKEND_FILES:
        return files
    rivals = [file for file in files if file.is_one_of(BACKEND_FILES.values())]
    ranked = iter(sorted(rivals, key=lambda file: file.is_one_of([BACKEND_FILES[backends[-1]]])))
    return [next(ranked) if file in rivals else file for file in files]


def merged(root: str, layers: list[Layer], expand: Callable[[str, str], str]) -> Config:
    """The settings in force. `expand` gives the real path for one that is written relative to a folder."""
    config = Config(root, {}, [], [])
    for layer in layers:
        config.problems += layer.file.errors
        folder = disk.parent(layer.file.path) if layer.is_users else root
        for setting in layer.file.settings.values():
            if _admit(config, layer, setting):
                is_path = setting.key.is_path and setting.value != setting.key.default
                _lay_over(config, setting.name, expand(setting.value, folder) if is_path else setting.value)
        for rule in layer.file.custom.values():
            config.values.setdefault(CUSTOM, []).append({**rule, "root": "" if layer.is_users else root})
    return config


def _admit(config: Config, layer: Layer, setting: Setting) -> bool:
    """Whether the layer may make this setting. If not, and the user would miss it, `config.ignored` says why."""
    current = config.values.get(setting.name, setting.key.default)
    if setting.key.who == USER and not layer.is_users:
        if setting.value != current:
            config.ignored.append(layer.file.about(setting.place, f"only ~/{USER_FILE} can set this"))
        return False
    if layer.may_loosen or _loosens_nothing(setting, current):
        return True
    if not layer.file.errors:
        config.ignored.append(layer.file.about(setting.place, "needs `harness trust`"))
    return False


def _loosens_nothing(setting: Setting, current: Any) -> bool:
    key, value = setting.key, setting.value
    if key.who == TIGHTENS:
        return key.choices.index(value) >= key.choices.index(current)
    return key.who == ANYONE or (set(value) <= set(current) if isinstance(value, list) else bool(value == current))


def _lay_over(config: Config, name: str, value: Any) -> None:
    """Lists and tables add to those of the lower layers. Any other value replaces theirs."""
    if isinstance(value, list):
        value = list(dict.fromkeys([*config.strings(name), *value]))
    elif isinstance(value, dict):
        value = {**config.values.get(name, {}), **value}
    config.values[name] = value
