"""The `harness` command in ~/.local/bin. With several clients it leads to the copy of the first in the registry."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from pathlib import Path

from harness.clients.installing import Places
from harness.setup.install import steps
from harness.setup.install.places import others_of, with_others
from harness.setup.install.steps import Plan, Step


def claim(places: Places, plan: Plan) -> list[Step]:
    everyone = with_others(places)
    holder = next((other for other in everyone if other.is_linked), None)
    if holder and everyone.index(holder) > everyone.index(places):
        return [steps.remove(places.link), steps.link(places.link, places.cli)]
    if holder or _leads_to_package(places, places.link):
        return []
    if os.path.lexists(places.link):
        plan.notes.append(f"{places.link} is yours, so it stays. Ours is at {places.cli}.")
    elif folder := steps.unwritable_folder(places.link):
        plan.notes.append(f"{folder} cannot be written to, so there is no link to {places.cli}.")
    else:
        return [steps.link(places.link, places.cli)]
    return []


def hand_over(places: Places) -> list[Step]:
    """Remove the link to this client's copy, and make it again for another's that is installed."""
    if not places.is_linked:
        return []
    heirs = [other for other in others_of(places) if other.is_installed]
    return [steps.remove(places.link), *(steps.link(places.link, heir.cli) for heir in heirs[:1])]


def path_line(places: Places) -> str:
    """The line for a shell's start-up file that puts our `harness` on PATH. Empty if it is there."""
    found, everyone = shutil.which("harness"), with_others(places)
    ours = [os.path.realpath(other.cli) for other in everyone]
    if found and (_leads_to_package(places, found) or os.path.realpath(found) in ours):
        return ""
    is_linked = any(other.is_linked for other in everyone)
    folder = '"$HOME/.local/bin"' if is_linked else shlex.quote(str(places.cli.parent))
    return f'export PATH={folder}:"$PATH"'


def _leads_to_package(places: Places, command: str | Path) -> bool:
    """Whether that leads to the running package's `harness`, as the link of pipx or uv does."""
    own = Path(sys.executable).with_name("harness")
    return places.is_from_package and os.path.realpath(command) == os.path.realpath(own)
