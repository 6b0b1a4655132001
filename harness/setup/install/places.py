"""The clients that the kit can be installed for, and the folders of each on this machine."""

from __future__ import annotations

import importlib
import os
from contextlib import suppress
from pathlib import Path

from harness import KIT, UserError
from harness.clients import Client, all_clients
from harness.clients.installing import Installer, Places

AUTO = "auto"


def installable_clients() -> list[Client]:
    """Those with settings of their own, the default one first. The others run the default one's hooks."""
    return [client for client in all_clients() if client.settings_file]


def installer_of(client: Client) -> Installer:
    installer: Installer = importlib.import_module(f"harness.clients.{client.name}.installer").INSTALLER(client)
    return installer


def find_places(name: str = AUTO) -> Places:
    """The places of the client of that name. With AUTO, of the one that the running copy serves, or the default."""
    source = Path(KIT)
    named = (client for client in installable_clients() if client.name == name)
    return _places_of(next(named, None) or _served_by(source), source, Path(os.path.abspath(Path.home())))


def with_others(places: Places) -> list[Places]:
    """The places of every client, in the registry's order."""
    return [
        places if client is places.client else _places_of(client, places.source, places.home)
        for client in installable_clients()
    ]


def others_of(places: Places) -> list[Places]:
    return [other for other in with_others(places) if other is not places]


def is_unguarded(places: Places) -> bool:
    """Whether the client is on this machine, and has the kit neither installed nor as its plugin."""
    if places.is_installed or not places.installer.is_found(places):
        return False
    with suppress(UserError, OSError):  # a client that cannot read its settings runs no plugin
        return not places.installer.plugin_mirrors(places, places.read_settings())
    return True


def _served_by(kit: Path) -> Client:
    default, *others = installable_clients()
    return next((client for client in others if client.owns_kit(str(kit))), default)


def _places_of(client: Client, source: Path, home: Path) -> Places:
    config = Path(os.path.abspath(os.path.expanduser(client.named_folder(dict(os.environ), str(home)))))
    given = os.environ.get(client.folder_variable) or config != home / client.home_folder
    # An installed copy looks after itself, also in a shell where the variable is not set.
    if client.owns_kit(str(source)) and not given and (config / "harness").resolve() != source:
        config = source.parent
    return Places(installer_of(client), source, home, config)
