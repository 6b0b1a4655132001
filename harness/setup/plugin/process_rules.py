"""The plugin's part of the start of a session or a subagent."""

from __future__ import annotations

from harness import KIT
from harness.base import disk
from harness.base.pins import read_pins
from harness.clients import Event


def tell_process(event: Event) -> None:
    """Give the process rules as context, as a plugin cannot add to the instructions. A resumed session has them."""
    if read_pins().plugin_folder and event.source != "resume":
        event.tell(disk.read_text(KIT + "/global/CLAUDE.md").strip())
