"""What Claude Code's sandbox must let the kit's commands write, and what it must not. It is never turned on or off."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Iterable, Iterator

from harness import UserError
from harness.base.store import SANDBOX_READS, SANDBOX_WRITES, Store
from harness.clients import settings
from harness.clients.checkup import OK, WARN, Finding
from harness.clients.installing import Places, Situation
from harness.clients.settings import Json
from harness.config import TRUST_STAMP

ALLOW, DENY = "sandbox.filesystem.allowWrite", "sandbox.filesystem.denyWrite"


def wanted(home: Path, kit: Path) -> dict[str, list[str]]:
    """The paths for each of the two lists. On Linux the client ignores globs, and an allowed path with a symlink in it.

    The denied ones matter where the sandbox would let them be written: in a session started in the home folder, say.
    """
    store = Path(Store(str(home)).root)
    denied = [store / name for name in (*SANDBOX_READS, "config.toml", "format", TRUST_STAMP)]
    return {
        ALLOW: [_spelled((store / name).resolve(), home.resolve()) for name in SANDBOX_WRITES],
        DENY: [_spelled(path, home) for path in (*denied, kit)],
    }


def _spelled(path: Path, home: Path) -> str:
    """The path with `~`, so that settings in dotfiles suit every machine. Older clients need `//` for the root."""
    return f"~/{path.relative_to(home)}" if home in path.parents else f"/{path}"


def findings(places: Places, situation: Situation, settings_files: Iterable[Path]) -> Iterator[Finding]:
    """Where the sandbox is on, whether it lets the kit's commands write their data, and nothing more."""
    layers = list(_readable(settings_files))
    if not (_is_on(layers) or situation.is_in_sandbox):
        return
    missing = wanted(places.home, situation.kit)
    for layer in layers:  # the client joins their lists
        missing = settings.missing_entries(layer, missing)
    if not missing:
        yield Finding(OK, "sandbox", "on, and the kit's commands can write their data")
        return
    additions = "; ".join(f"{json.dumps(paths)} to `{key}`" for key, paths in missing.items())
    fix = f"In {places.settings}, add {additions}." if situation.is_plugin else places.how_to_reinstall
    harm = "commands such as `harness undo` fail in it" if ALLOW in missing else "it may leave grants writable"
    yield Finding(WARN, "sandbox", f"on, but lacks the kit's paths: {harm}", fix)


def _readable(settings_files: Iterable[Path]) -> Iterator[Json]:
    for path in settings_files:
        with suppress(UserError, OSError):  # other checks report it
            yield settings.read(path)


def _is_on(layers: list[Json]) -> bool:
    tables = [layer["sandbox"] for layer in layers if isinstance(layer.get("sandbox"), dict)]
    switches = [table["enabled"] for table in tables if "enabled" in table]
    return switches[-1:] == [True]
