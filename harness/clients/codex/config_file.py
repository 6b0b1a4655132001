"""Codex's own config files, read as Codex reads them."""

from __future__ import annotations

from harness.base.quickjson import table
from harness.formats import toml

SWITCHES = ("hooks", "codex_hooks")  # under `features`; the second is the older name, and gives way to the first


def parse(text: str) -> toml.Table:
    """The config in `text`. Raises `toml.TomlError` where Codex would refuse to start."""
    return toml.LaterReader(text).read()


def hooks_are_on(*layers: toml.Table) -> bool:
    """Whether Codex runs any hook under these configs, of which a later one overrides an earlier one."""
    features = {name: value for layer in layers for name, value in table(layer, "features").items()}
    return next((features[name] is True for name in SWITCHES if name in features), True)


def about_hooks(config: toml.Table) -> list[object]:
    """All in a config that decides which hooks run. Older releases of Codex keep their profiles in it too."""
    off = sorted(name for name in table(config, "profiles") if not hooks_are_on(table(config, "profiles", name)))
    return [hooks_are_on(config), off, table(config, "hooks")]
