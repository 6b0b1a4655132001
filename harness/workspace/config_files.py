"""The config files that apply to a work tree, read afresh."""

from __future__ import annotations

from harness.base import disk
from harness.base.atomic import is_masked
from harness.config import USER_FILE, Config, layer_paths, layers
from harness.config.file import ConfigFile
from harness.workspace import Workspace, trust


def read_file(workspace: Workspace, path: str, label: str = "") -> ConfigFile:
    """One file, checked. Messages call it `label` or, by default, by its path."""
    return ConfigFile(path, label or workspace.show(path), workspace.rule_keys)


def files_for(workspace: Workspace, root: str) -> list[ConfigFile]:
    """The layers that exist, lowest first."""
    paths = [path for path in layer_paths(workspace.home, root) if disk.kind(path, follow=True) and not is_masked(path)]
    return layers.in_order([read_file(workspace, path) for path in paths])


def is_users(file: ConfigFile, workspace: Workspace) -> bool:
    return file.path == disk.join(workspace.home, USER_FILE)


def read_config(workspace: Workspace, root: str) -> Config:
    """What `Workspace.config` gives, without reading or writing the cache."""
    found = []
    for file in files_for(workspace, root):
        is_own = is_users(file, workspace)
        found.append(layers.Layer(file, is_own, is_trusted=is_own or trust.is_trusted(workspace, root, file)))
    return layers.merged(root, found, workspace.expand)
